"""`classify --long`, `--only` and `--text`."""

import os

from tests.support import UNSEEN, mail, spamnb, verdicts


def test_long_adds_date_sender_and_subject(sample_model):
    raw = mail(subject="=?utf-8?q?Gr=C3=BC=C3=9Fe=09aus=1B?=", Date="1 Feb 2026 09:30:00 +0000")
    options = {"stdin": raw, "env": os.environ | {"TZ": "UTC"}}
    printed = spamnb("classify", "--long", "--model", sample_model, **options).stdout.decode()
    wanted = ["2026-02-01 09:30", "sender@example.com", "Grüße aus\ufffd", "-\n"]
    assert printed.split("\t")[2:] == wanted
    [line] = verdicts(sample_model, "--long", stdin=raw)
    assert [line["sender"], line["subject"]] == wanted[1:3]


def test_a_long_name_does_not_hide_the_address(sample_model):
    raw = mail(From=f"{'Your Bank ' * 50}<thief@example.net>")
    [line] = verdicts(sample_model, "--long", stdin=raw)
    assert line["sender"].endswith("<thief@example.net>")
    assert len(line["sender"]) <= 200


def test_only_filters(sample_model):
    every = verdicts(sample_model, UNSEEN)
    spam = [line for line in every if line["verdict"] == "spam"]
    assert 0 < len(spam) < len(every)
    assert verdicts(sample_model, "--only", "spam", UNSEEN) == spam
    assert verdicts(sample_model, "--only", "spam", "--only", "ham", UNSEEN) == every
    spamnb("classify", "--only", "spma", "--model", sample_model, UNSEEN, code=os.EX_USAGE)


def test_a_bare_text_takes_no_path(sample_model):
    [prize], [meeting] = (
        verdicts(sample_model, "--text", text)
        for text in ("You have won a prize, claim now", "the meeting is on Tuesday")
    )
    assert prize["log_odds"] > meeting["log_odds"]
    spamnb("classify", "--text", "hi", "--model", sample_model, UNSEEN, code=os.EX_USAGE)
