"""A mailbox with misfiled mail, through the real commands."""

import json
import re
import shutil

import pytest

from tests.model.mailboxes import message, messages, write
from tests.support import spamnb, status, verdicts


def fill(folder, raws, flags="S"):
    for part in ("cur", "new", "tmp"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    start = len(list((folder / "cur").iterdir()))
    for number, raw in enumerate(raws, start):
        write(folder / "cur" / f"{number}.host:2,{flags}", raw, days_ago=20)


def junked(model, folder, kind):
    fill(folder / kind, messages(kind, 300, start=5000))
    return sum(each["verdict"] == "spam" for each in verdicts(model, folder / kind))


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    """An Inbox with 300 read spam among 1,500 messages, and a Junk with 5 ham among 155."""
    folder = tmp_path_factory.mktemp("untidy")
    # Numbers of four digits throughout, as the length of a Message-ID is a token.
    fill(folder / "Maildir", messages("ham", 1200, 1000) + messages("spam", 300, 1000))
    fill(folder / "Maildir/.Junk", messages("spam", 150, 2000) + messages("ham", 5, 3000))
    spamnb("train", "--model", folder / "model", folder / "Maildir")
    return folder


def test_spam_left_in_the_inbox_does_not_blind_the_model(untidy, tmp_path):
    assert junked(untidy / "model", tmp_path, "spam") >= 290
    assert junked(untidy / "model", tmp_path, "ham") == 0


def test_status_counts_every_label_and_those_set_aside(untidy):
    facts = status(untidy / "model")
    assert facts["messages"] == {"ham": 1500, "spam": 155}
    assert 300 <= facts["set_aside"] <= 305
    text = spamnb("status", "--model", untidy / "model").stdout.decode()
    assert f"{facts['set_aside']} messages whose label" in text
    assert "spamnb review" in text


def test_a_label_that_the_user_vouches_for_is_not_doubted(untidy, tmp_path):
    model = shutil.copytree(untidy / "model", tmp_path / "model")
    before = status(model)["set_aside"]
    for number in range(1000, 1003):
        spamnb("learn", "ham", "--model", model, stdin=message("spam", number))
    spamnb("train", "--model", model, untidy / "Maildir")
    assert status(model)["set_aside"] <= before - 3


def test_a_textbook_method_doubts_nothing(untidy, tmp_path):
    model = shutil.copytree(untidy / "model", tmp_path / "model")
    spamnb("train", "--model", model, "--method", "multinomial")
    assert status(model)["set_aside"] == 0


def test_status_promises_no_more_than_little_mail_can_show(sample_model):
    errors = status(sample_model)["expected_errors"]
    assert 10 < errors["ham_tested"] <= 24
    assert errors["ham_lost_interval"][1] > 0.1
    text = spamnb("status", "--model", sample_model).stdout.decode()
    assert re.search(r"\d+ of \d+ ham lost \([\d.]+% to [\d.]+%\)", text)
    assert re.search(r"at worst 1 ham in \d\b", text)


def test_status_and_evaluate_agree_where_spam_keeps_changing(tmp_path):
    """Each campaign has words of its own, and half of them borrow the rest from ham."""
    for number in range(200):
        date = f"{1 + number // 8} Jan 2025 0{number % 8}:00:00 +0000"
        campaign = number // 20
        words = " ".join(f"offer{campaign}x{word}" for word in range(30))
        spam = message(["spam", "ham"][campaign % 2], 1000 + number, words, Date=date)
        write(tmp_path / f"mail/spam/{number}.eml", spam)
        write(tmp_path / f"mail/ham/{number}.eml", message("ham", 2000 + number, Date=date))
    spamnb("train", "--model", tmp_path / "model", tmp_path / "mail")
    low, high = status(tmp_path / "model")["expected_errors"]["spam_missed_interval"]
    evaluated = json.loads(spamnb("evaluate", "--json", tmp_path / "mail").stdout)
    missed = evaluated["spam_missed"]
    assert low > 0.1  # shuffled folds would promise that none is missed
    assert 100 * low < missed["high"] and missed["low"] < 100 * high


def test_evaluate_takes_caught_inbox_spam_for_misfiled_as_status_does(tmp_path):
    fill(tmp_path / "Maildir", messages("ham", 400, 1000) + messages("spam", 80, 1000))
    fill(tmp_path / "Maildir/.Junk", messages("spam", 90, 2000))
    spamnb("train", "--model", tmp_path / "model", tmp_path / "Maildir")
    facts = status(tmp_path / "model")
    result = json.loads(spamnb("evaluate", "--json", "--folds", 3, tmp_path / "Maildir").stdout)
    assert result["ham_lost"]["messages"] >= 70
    assert result["undoubted"]["set_aside"] == facts["set_aside"]
    assert result["undoubted"]["ham_lost"]["messages"] == facts["expected_errors"]["ham_lost"] == 0
    assert "loses 0.00% of wanted mail" in result["conclusion"]
    assert "probably misfiled spam" in result["conclusion"]
    assert result["recommended_threshold"] == result["threshold"]


@pytest.mark.parametrize(
    ("inbox_spam", "junk", "other", "named"),
    [
        (0, 20, messages("spam", 250, 4000), [b".Weg"]),
        (150, 20, messages("ham", 250, 4000), []),
        (160, 200, messages("ham", 250, 4000), []),
    ],
    ids=["a folder of spam", "an untidy inbox and a thin junk", "an untidy inbox"],
)
def test_only_a_folder_of_spam_is_called_mostly_spam(tmp_path, inbox_spam, junk, other, named):
    maildir = tmp_path / "Maildir"
    fill(maildir, messages("ham", 600, 1000) + messages("spam", inbox_spam, 1000))
    fill(maildir / ".Junk", messages("spam", junk, 2000))
    fill(maildir / ".Weg", other)
    warned = spamnb("train", "--model", tmp_path / "model", maildir).stderr
    assert re.findall(rb"/(Maildir|\.Weg)$", warned, re.MULTILINE) == named
    assert not named or status(tmp_path / "model")["set_aside"] < len(other) / 2
