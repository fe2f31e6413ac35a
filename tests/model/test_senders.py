"""Correspondents, and the lists of allowed and blocked senders."""

import json
import os

import pytest

from tests.model.mailboxes import contents, message, train, write
from tests.support import UNSEEN, mail, spamnb, verdicts

SPAM_TEXT = (UNSEEN / "spam-prize.eml").read_bytes().partition(b"\n\n")[2]
HAM_TEXT = (UNSEEN / "ham-meeting.eml").read_bytes().partition(b"\n\n")[2]
RELAY = b"Received: from relay.example ([192.0.2.7]) by mx.example; 4 Jan 2021 10:00 +0000\n"
DMARC_FAILS = b"Authentication-Results: mx.example; dmarc=fail\n" + RELAY


def header(model, raw):
    return spamnb("filter", "--model", model, stdin=raw).stdout.partition(b"\n")[0].decode()


def score(model, raw):
    return verdicts(model, stdin=raw)[0]["log_odds"]


@pytest.fixture
def has_written(model, maildir):
    maildir.put("junk", 0, message("spam", 0))
    sent = mail(From="me@home.example", To="Pal <pal@far.example>", Cc="me@home.example")
    file = write(maildir.path / ".Sent/cur/1:2,S", sent)
    train(model, maildir.path)
    return file


def test_a_correspondent_counts_strongly_towards_ham(model, has_written):
    reply, stranger = (mail(SPAM_TEXT, From=f"{name}@far.example") for name in ("Pal", "other"))
    assert score(model, reply) < score(model, stranger) - 5
    assert verdicts(model, stdin=reply)[0]["verdict"] == "ham"
    assert b"you have written to" in spamnb("explain", "--model", model, stdin=reply).stdout
    assert b"far.example" not in b"".join(contents(model).values())


@pytest.mark.parametrize(
    "raw",
    [
        mail(SPAM_TEXT, From="me@home.example"),
        mail(SPAM_TEXT, From='"pal@far.example" <thief@else.example>'),
        DMARC_FAILS + mail(SPAM_TEXT, From="pal@far.example"),
    ],
    ids=["own address", "display name", "fails DMARC"],
)
def test_a_borrowed_address_gains_nothing(model, has_written, raw):
    assert b"you have written to" not in spamnb("explain", "--model", model, stdin=raw).stdout


@pytest.mark.parametrize(
    ("fields", "credited"),
    [
        ({"Cc": "pal@far.example"}, True),
        ({"To": "pal@far.example", "Delivered_To": "me@home.example"}, True),
        ({"To": "pal@far.example"}, False),
        ({"Delivered_To": "pal@far.example"}, False),
    ],
)
def test_a_correspondent_who_is_also_a_recipient(model, has_written, fields, credited):
    raw = mail(SPAM_TEXT, From="pal@far.example", **fields)
    assert (
        b"you have written" in spamnb("explain", "--model", model, stdin=raw).stdout
    ) == credited


def test_a_domain_is_the_same_in_letters_and_in_punycode(model):
    spamnb("block", "@müll.example", "a@xn--bcher-kva.example", "--model", model)
    for sender in ("a@xn--mll-hoa.example", "a@müll.example", "a@bücher.example"):
        assert "blocked" in header(model, mail(From=sender))


def test_correspondents_travel_in_exports_and_can_be_forgotten(model, has_written, tmp_path):
    reply = mail(SPAM_TEXT, From="pal@far.example")
    spamnb("import", "--model", tmp_path / "copy", stdin=spamnb("export", "--model", model).stdout)
    assert score(tmp_path / "copy", reply) == score(model, reply)
    spamnb("forget", "--model", model, has_written)
    train(model, "--fresh", has_written.parents[2])
    assert b"you have written to" not in spamnb("explain", "--model", model, stdin=reply).stdout


def test_the_lists_hold_at_once_and_through_training(model):
    wanted, unwanted = (
        mail(SPAM_TEXT, From="a@mail.shop.example"),
        mail(HAM_TEXT, From="B@x.example"),
    )
    spamnb("allow", "@Shop.example", "--model", model)
    spamnb("block", "b@x.example", "bad@shop.example", "--model", model)
    for _ in range(2):
        assert header(model, wanted).startswith("X-Spamnb: ham; reason=allowed-sender; log-odds=-")
        assert header(model, unwanted).startswith("X-Spamnb: spam; reason=blocked-sender")
        assert "blocked" in header(model, mail(HAM_TEXT, From="bad@shop.example"))
        assert "allowed" not in header(model, DMARC_FAILS + wanted)
        assert "allowed" not in header(model, mail(From="a@notshop.example"))
        assert "allowed" not in header(model, mail(From='"a@shop.example" <a@else.example>'))
        train(model)
    assert spamnb("block", "--model", model).stdout == b"b@x.example\nbad@shop.example\n"
    spamnb("block", "--remove", "b@x.example", "--model", model)
    assert "blocked" not in header(model, unwanted)


def test_the_lists_need_no_training_and_travel_in_exports(model, tmp_path):
    new, raw = tmp_path / "new", mail(From="b@x.example")
    spamnb("block", "@x.example", "--model", new)
    assert "spam; reason=blocked-sender" in header(new, raw)
    backup = spamnb("export", "--model", new).stdout
    spamnb("import", "--model", model, stdin=backup)
    assert "blocked" in header(model, raw)
    spamnb("block", "--remove", "@x.example", "--model", model)
    spamnb("import", "--model", model, stdin=backup)  # the removal is the later act
    assert "blocked" not in header(model, raw)
    assert list(json.loads(backup.splitlines()[0])["senders"]) == ["@x.example"]


@pytest.mark.parametrize(
    "arguments", [["x.example"], ["Name <a@x.example>"], ["@"], ["--remove", "a@x.example"]]
)
def test_a_bad_entry_is_refused(model, arguments):
    before = contents(model)
    spamnb("allow", *arguments, "--model", model, code=os.EX_USAGE)
    assert contents(model) == before
