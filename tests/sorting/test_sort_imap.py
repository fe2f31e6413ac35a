"""`sort` against a real Dovecot, with the line cut and the process killed at every step."""

import os
import signal
from itertools import count

import pytest

from tests.sorting.conftest import CAPABILITIES
from tests.sorting.dovecot import JUNK, LOGIN
from tests.sorting.mails import (
    delivered_again,
    eventually,
    ham,
    json_lines,
    spam,
    started,
)
from tests.sorting.relay import relayed
from tests.support import spamnb, status

SEEN, DELETED = r"\Seen", r"\Deleted"
CHANGES = "UID STORE", "UID COPY", "UID MOVE", "UID EXPUNGE"
on_every_server = pytest.mark.parametrize("server", CAPABILITIES, indirect=True)


@pytest.fixture
def sort(relay, model):
    def run(*options):
        relay.commands.clear()
        return json_lines("sort", relay.url, *LOGIN, "--model", model, *options)

    return run


def live(account, folder):
    """Without UIDPLUS, the original of a moved message stays behind as deleted."""
    return [(raw, flags) for raw, flags in account.held(folder) if DELETED not in flags]


@on_every_server
def test_unread_spam_moves_with_its_flags_and_undo_puts_it_back(account, sort, relay):
    account.add("INBOX", ham())
    account.add("INBOX", spam(1), spam(1), flags=[r"\Flagged", "NonJunk"])
    account.add("INBOX", spam(2), flags=[SEEN])
    account.add("INBOX", spam(3), flags=[DELETED])
    account.add("INBOX", spam(4), flags=[SEEN, "$NotJunk"])
    account.add(JUNK, spam(5), flags=[DELETED])
    before = live(account, "INBOX")
    assert len(sort("--dry-run")) == 2
    assert not any(command.startswith(CHANGES) for command in relay.commands)

    assert [line["verdict"] for line in sort()] == ["spam", "spam"]
    assert live(account, JUNK) == [(spam(1), ["NonJunk", r"\Flagged"])] * 2
    assert [raw for raw, _ in live(account, "INBOX")] == sorted([ham(), spam(2), spam(4)])

    assert len(sort("--undo")) == 2
    assert (live(account, "INBOX"), live(account, JUNK)) == (before, [])
    assert sort("--undo") == sort() == []
    assert (spam(3), [DELETED]) in account.held("INBOX")
    assert (spam(5), [DELETED]) in account.held(JUNK)

    assert len(sort("--all")) == 1
    assert live(account, JUNK) == [(spam(2), [SEEN])]


@on_every_server
@pytest.mark.parametrize("undo", [[], ["--undo"]], ids=["sort", "undo"])
def test_a_run_that_ends_after_any_change_is_finished_by_the_next(account, model, undo):
    for step in count():
        account = account.server.new_account()
        first, second = spam(2 * step), spam(2 * step + 1)
        account.add("INBOX", first, second, ham(), flags=[r"\Flagged"])
        account.add("INBOX", ham(1), flags=[DELETED])
        account.add(JUNK)
        before = live(account, "INBOX")
        with relayed(account) as relay:
            arguments = "sort", relay.url, *LOGIN, "--model", model
            if undo:
                spamnb(*arguments)
            was_cut = _run_and_cut(relay, [*arguments, *undo], step, kill=step % 2 == 0)
            held = {raw for folder in ("INBOX", JUNK) for raw, _ in live(account, folder)}
            assert held == {first, second, ham()}
            spamnb(*arguments, *undo)
        junked = [] if undo else [item for item in before if item[0] != ham()]
        assert live(account, JUNK) == junked
        assert live(account, "INBOX") == [item for item in before if item not in junked]
        assert (ham(1), [DELETED]) in account.held("INBOX")
        if not was_cut:
            break
    assert step >= 3


def _run_and_cut(relay, arguments, changes_first, kill):
    """Whether the run made that many changes and one more, whose answer it never got."""
    changes = count()
    with started(*arguments) as process:
        relay.cut_at = lambda line: line.startswith(CHANGES) and next(changes) == changes_first
        relay.on_cut = process.kill if kill else lambda: None
        _, errors = process.communicate(timeout=60)
    assert process.returncode in (0, -signal.SIGKILL, os.EX_UNAVAILABLE), errors
    return process.returncode != 0


def test_its_own_moves_wait_and_what_the_user_brings_back_is_ham(account, sort, relay, model):
    def trained():
        spamnb("train", relay.url, *LOGIN, "--model", model)
        return status(model)["messages"]

    account.add("INBOX", spam())
    assert len(sort()) == 1
    assert trained() == {"ham": 24, "spam": 24}
    account.move_all(JUNK, "INBOX")
    account.renumber_inbox()
    assert sort() == []
    assert trained() == {"ham": 25, "spam": 24}


def test_a_move_that_was_never_confirmed_is_still_made_only_once(account, sort, relay, model):
    account.add("INBOX", spam())
    assert _run_and_cut(relay, ["sort", relay.url, *LOGIN, "--model", model], 1, kill=True)
    assert account.messages(JUNK) == [spam()]
    assert sort() == []
    account.move_all(JUNK, "INBOX")
    assert sort() == []


def test_a_second_delivery_is_not_taken_for_a_rescue(account, sort):
    account.add("INBOX", spam())
    sort()
    account.move_all(JUNK, "INBOX")
    account.add("INBOX", delivered_again(spam()))
    sort()
    assert account.messages(JUNK) == [delivered_again(spam())]


def test_judged_mail_is_fetched_again_only_for_another_model(account, sort, relay, model):
    account.add("INBOX", *map(ham, range(600)))
    assert sort() == []
    assert len(relay.commands) < 30
    assert (sort(), relay.fetched()) == ([], 0)
    spamnb("learn", "spam", "--model", model, stdin=ham(7))
    sort()
    assert ham(7) in account.messages(JUNK)


@pytest.mark.parametrize("server", ["no MOVE"], indirect=True)
def test_two_runs_at_once_double_nothing(account, model):
    account.add("INBOX", *map(spam, range(50)))
    arguments = "sort", "--quiet", account.url, *LOGIN, "--model", model
    with started(*arguments) as one, started(*arguments) as other:
        assert one.wait(60) == other.wait(60) == 0
    assert account.messages(JUNK) == sorted(map(spam, range(50)))


def test_a_junk_folder_is_made_if_there_is_none(account, sort):
    with account.client() as client:
        client.delete_folder(JUNK)
    account.add("INBOX", spam())
    sort()
    assert account.messages("Junk") == [spam()]


def test_watch_sorts_what_arrives_reconnects_and_takes_up_a_new_model(account, relay, model):
    def is_idle():
        return relay.commands[-1:] == ["IDLE"]

    with started("sort", "--watch", relay.url, *LOGIN, "--model", model) as process:
        eventually(is_idle)
        account.add("INBOX", ham(), spam(1))
        eventually(lambda: account.messages(JUNK) == [spam(1)] and is_idle())

        cuts = count()
        relay.cut_at = lambda command: command == "DONE" and next(cuts) == 0
        account.add("INBOX", spam(2))
        eventually(lambda: len(account.messages(JUNK)) == 2 and is_idle())

        spamnb("learn", "spam", "--model", model, stdin=ham(1))
        account.add("INBOX", ham(1))
        eventually(lambda: ham(1) in account.messages(JUNK) and is_idle())
        process.terminate()
        printed, errors = process.communicate(timeout=60)
    assert process.returncode == 0
    assert len(printed.splitlines()) >= 3
    assert b"trying again" in errors


@pytest.mark.parametrize("server", ["no extension"], indirect=True)
def test_watch_looks_again_without_idle(account, model):
    account.add("INBOX", spam(1))
    with started("sort", "--watch", account.url, *LOGIN, "--model", model) as process:
        assert process.stdout.readline().startswith(b"spam")
        account.add("INBOX", spam(2))
        eventually(lambda: len(account.messages(JUNK)) == 2)


def test_watch_ends_on_a_wrong_password(account, model):
    arguments = "sort", "--watch", account.url, "--model", model
    spamnb(*arguments, "--password-command", "echo no", code=os.EX_NOPERM)


def test_workers_sort_a_large_inbox_while_it_is_fetched(account, sort):
    wanted, unwanted = list(map(ham, range(400))), list(map(spam, range(400)))
    account.put_read_mail(raw for pair in zip(wanted, unwanted, strict=True) for raw in pair)
    assert len(sort("--all", "--jobs", "3")) == len(unwanted)
    for folder, expected in (("INBOX", wanted), (JUNK, unwanted)):
        held = [raw.replace(b"\r\n", b"\n") for raw, _ in account.held(folder)]
        assert sorted(held) == sorted(expected)
