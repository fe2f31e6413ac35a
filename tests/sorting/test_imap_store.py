"""`train`, `evaluate` and `classify` on an account in a real Dovecot."""

import os
import re

import pytest

from spamnb.stores.imap.store import FIRST_RUN_MESSAGES
from tests.sorting.dovecot import JUNK, LOGIN, PASSWORD
from tests.sorting.mails import ham, json_lines, sample, spam
from tests.support import SAMPLE, UNSEEN, mail, spamnb, status, verdicts

SEEN = [r"\Seen"]


@pytest.fixture
def train(relay, tmp_path):
    """Returns the model's counts."""

    def run(*options, code=0):
        relay.commands.clear()
        spamnb("train", relay.url, *LOGIN, "--model", tmp_path / "new", *options, code=code)
        return None if code else status(tmp_path / "new")["messages"]

    return run


@pytest.fixture
def filled(account):
    account.add("INBOX", *sample("ham"), flags=SEEN)
    account.add(JUNK, *sample("spam"))
    return account


def notes(first, count):
    return [mail(f"note number{n}", f"Note {n}") for n in range(first, first + count)]


def test_it_learns_what_the_same_files_teach(filled, train, sample_model, tmp_path):
    assert train() == {"ham": 24, "spam": 24}
    scores = [
        [v["log_odds"] for v in verdicts(m, UNSEEN)] for m in (tmp_path / "new", sample_model)
    ]
    assert scores[0] == pytest.approx(scores[1])
    assert all(PASSWORD.encode() not in file.read_bytes() for file in (tmp_path / "new").iterdir())


def test_roles_come_from_attributes_and_then_from_names(account):
    for name in ("Out", "Entwürfe", "Корзина", "Archive.2024", "Bulk Mail", "仕事", "R&D"):
        account.add(name, ham())
    listing = spamnb("train", "--dry-run", account.url, *LOGIN).stdout.decode()
    rows = re.findall(r"(?m)^(.+?) +(\d+)  imaps://.*?/(.*)  \(", listing)
    assert {name: label for label, _, name in rows} == {
        **dict.fromkeys(("INBOX", "Archive.2024", "仕事", "R&D"), "ham"),
        **dict.fromkeys((JUNK, "Bulk Mail"), "spam"),
        **dict.fromkeys(("Entwürfe", "Корзина"), "left out"),
        "Out": "sent",
    }


def test_flags_decide_as_they_do_in_a_maildir(filled, train, relay):
    filled.add("INBOX", ham(1))
    filled.add("INBOX", ham(2), flags=[r"\Seen", r"\Deleted"])
    filled.add("INBOX", spam(1), flags=["$Junk"])
    filled.add("Out", ham(3), flags=SEEN)
    before = filled.held("INBOX")
    assert train() == {"ham": 24, "spam": 25}
    assert filled.held("INBOX") == before
    filled.flag_all("INBOX", r"\Seen")
    assert train() == {"ham": 25, "spam": 25}
    assert relay.fetched() == 0


def test_only_new_messages_are_fetched(filled, train, relay):
    train()
    assert relay.fetched() == 48
    train()
    assert not any("FETCH" in command for command in relay.commands)
    filled.add(JUNK, spam())
    assert train() == {"ham": 24, "spam": 25}
    assert relay.fetched() == 1


def test_a_move_changes_the_label(filled, train):
    filled.add("Work", ham())
    assert train() == {"ham": 25, "spam": 24}
    filled.move_all("Work", JUNK)
    assert train() == {"ham": 24, "spam": 25}


def test_a_new_uidvalidity_counts_nothing_twice(filled, train):
    train()
    filled.add("INBOX", ham(), flags=SEEN)
    filled.renumber_inbox()
    assert train() == {"ham": 25, "spam": 24}


def test_a_first_run_takes_the_newest_and_resumes_and_later_runs_take_all(account, train, relay):
    account.add(JUNK, *sample("spam"))
    account.put_read_mail(notes(0, FIRST_RUN_MESSAGES + 50))
    relay.cut_at = lambda _: relay.fetched() > FIRST_RUN_MESSAGES // 2
    train(code=os.EX_UNAVAILABLE)
    relay.cut_at = lambda _: False
    assert train()["ham"] == FIRST_RUN_MESSAGES
    assert relay.fetched() < FIRST_RUN_MESSAGES - 500
    account.put_read_mail(notes(10_000, FIRST_RUN_MESSAGES + 50))
    assert train()["ham"] == 2 * FIRST_RUN_MESSAGES + 50
    assert len(relay.commands) < 60


def test_folders_can_be_named_and_mixed_with_files(account, tmp_path):
    account.add("Fürs Protokoll", *sample("ham"))
    model = tmp_path / "new"
    url = f"{account.url}/Fürs Protokoll"
    spamnb("train", "--ham", url, "--spam", SAMPLE / "spam", *LOGIN, "--model", model)
    assert status(model)["messages"] == {"ham": 24, "spam": 24}
    spamnb("train", "--ham", f"{account.url}/Nope", *LOGIN, "--model", model, code=os.EX_NOINPUT)


def test_evaluate_takes_an_account(filled):
    assert b"24 ham" in spamnb("evaluate", filled.url, *LOGIN).stdout


def test_classify_takes_the_inbox_a_folder_or_one_message(account, sample_model):
    account.add("INBOX", ham(), spam())
    account.add(JUNK, spam(1))

    def classified(url):
        lines = json_lines("classify", "--model", sample_model, url, *LOGIN)
        return [(line["verdict"], line["source"]) for line in lines]

    inbox = [("ham", f"{account.url}/INBOX:1"), ("spam", f"{account.url}/INBOX:2")]
    assert classified(account.url) == inbox
    assert classified(inbox[1][1]) == inbox[1:]
    assert classified(f"{account.url}/{JUNK}") == [("spam", f"{account.url}/{JUNK}:1")]
    assert [flags for _, flags in account.held("INBOX")] == [[], []]
