import os
import re
import shutil

import pytest

from tests.server.daemon import HAM, ME, SPAM, Daemon, eventually, lesson
from tests.server.mail_server import POSTFIX_OFFER, MailServer, fields_of
from tests.support import SAMPLE, mail, spamnb, verdicts

FORGERIES = b"X-Spamnb: ham\nx-SPAMNB: ham;\n folded\nX-Spamnb-Note: kept\nX-Spamnb: ham\n"
RECEIVED = (
    b"Received: from client.example (mx.example.net [192.0.2.7])\n"
    b"\tby mail.example (Postfix) with ESMTP id QUEUE1\n"
    b"\tfor <user@example.com>; Mon,  1 Jan 2024 00:00:00 +0000 (UTC)\n"
)
REJECTING = ("--reject-above", 2.5)


def header_value(model, raw):
    return fields_of(spamnb("filter", "--model", model, stdin=raw).stdout)[0][1]


@pytest.mark.parametrize("terms", [POSTFIX_OFFER, (2, 0x3F, 0x7F), (7, 0xFFFF, 0)])
def test_each_message_gets_one_header_and_no_other_change(serve_both, sample_model, terms):
    with MailServer(serve_both(sample_model).milter, terms) as server:
        assert server.terms[0] == min(terms[0], 6)
        assert server.terms[1] & ~terms[1] == server.terms[2] & ~terms[2] == 0
        for raw in (SPAM, HAM):
            outcome = server.send(FORGERIES + raw)
            assert not outcome.rejected
            assert outcome.fields == [
                (b"X-Spamnb", header_value(sample_model, RECEIVED + raw)),
                (b"X-Spamnb-Note", b" kept"),
                *fields_of(raw),
            ]


def test_it_makes_only_the_edits_that_were_agreed(serve_both, sample_model):
    with MailServer(serve_both(sample_model).milter, (6, 0, 0)) as server:
        assert server.send(FORGERIES + SPAM).fields == fields_of(FORGERIES + SPAM)


def test_a_message_that_is_given_up_leaves_no_trace(serve_both, sample_model):
    with MailServer(serve_both(sample_model, *REJECTING).milter) as server:
        clean = server.send(HAM)
        for aborts in (0, 1, 2):
            for following in (HAM, SPAM):
                server.begin(FORGERIES + SPAM, login=b"bob")
                for _ in range(aborts):
                    server.tell(b"A")
                outcome = server.send(following)
                assert outcome == clean if following is HAM else outcome.rejected


def test_it_rejects_only_spam_above_the_limit_from_strangers(serve, sample_model):
    (verdict,) = verdicts(sample_model, stdin=RECEIVED + SPAM)
    for margin in (-0.01, 0.01):
        limit = verdict["log_odds"] + margin
        daemon = serve(sample_model, "--port", 0, "--milter-port", 0, "--reject-above", limit)
        assert daemon.milter[0] == "127.0.0.1"
        with MailServer(daemon.milter) as server:
            logged_in = server.send(FORGERIES + SPAM, login=b"bob")
            assert not logged_in.rejected
            assert [value[:6] for value in logged_in.values()] == [b" spam;"]
            assert server.send(SPAM).rejected == (margin < 0)
            assert not server.send(HAM).rejected


def test_no_state_of_the_model_but_a_sure_one_rejects(serve_both, model):
    with MailServer(serve_both(model, *REJECTING).milter) as server:
        assert server.send(SPAM).rejected
        for change in [
            lambda: spamnb("train", SAMPLE, "--model", model, "--threshold=99", "--unsure-above=0"),
            lambda: spamnb("train", SAMPLE, "--model", model, "--min-messages=999"),
            lambda: (model / "tables").write_bytes(b"damaged"),
            lambda: shutil.rmtree(model),
        ]:
            change()
            outcome = server.send(FORGERIES + SPAM)
            assert not outcome.rejected
            assert [value[:8] for value in outcome.values()] == [b" unsure;"]


def test_an_unforeseen_fault_accepts_the_mail(sample_model, site, tmp_path):
    with open(site / "sitecustomize.py", "a") as file:
        print("import spamnb.server.headers as h; h.verdict_headers = None", file=file)
    daemon = Daemon(tmp_path / "log", ["--model", sample_model, "--milter-port", 0, *REJECTING])
    try:
        with MailServer(daemon.milter) as server:
            assert not server.send(SPAM).rejected
        eventually(lambda: "internal error: TypeError" in daemon.log)
    finally:
        daemon.stop()


def test_an_allowed_sender_is_never_rejected(serve_both, model):
    raw = re.sub(rb"(?m)^From: .*", b"From: friend@example.org", SPAM).replace(b"=fail", b"=none")
    with MailServer(serve_both(model, *REJECTING).milter) as server:
        assert server.send(raw).rejected
        spamnb("allow", "friend@example.org", "--model", model)
        outcome = server.send(raw)
    assert not outcome.rejected
    assert outcome.values()[0].startswith(b" ham; reason=allowed-sender;")


def test_one_recipient_who_wants_the_message_spares_it(serve_both, sample_model, users):
    personal = ["--user-models", users, "--mail-user", ME, "--domain", "example.com"]
    daemon = serve_both(sample_model, *REJECTING, *personal)
    assert b"DidSet" in daemon.ask(lesson("ham", SPAM, "User: bob"))
    assert b"DidSet" in daemon.ask(lesson("ham", HAM, "User: ann"))
    with MailServer(daemon.milter) as server:
        assert server.send(SPAM, recipients=[b"ann@example.com", b"bob@example.net"]).rejected
        assert not server.send(SPAM, recipients=[b"ann@example.com", b"Bob@example.com"]).rejected


def test_the_limit_may_not_be_under_the_threshold(model):
    spamnb("train", SAMPLE, "--model", model, "--threshold", 4)
    arguments = ["--model", model, "--milter-port", 0, "--reject-above", 3.9]
    assert b"under the threshold, 4" in spamnb("serve", *arguments, code=os.EX_USAGE).stderr


def test_the_log_names_the_message_and_quotes_no_other_part(serve_both, sample_model):
    daemon = serve_both(sample_model)
    raw = mail("secret", "secret", Message_ID="<a'\x1b[2Jé@b> secret\n verdict=ham")
    with MailServer(daemon.milter) as server:
        server.send(raw, recipients=[b"a@example.com", b"b c\n@example.com"])
    line = eventually(lambda: re.search(r"spamnb: MILTER (.*)\n", daemon.log))[1]
    assert re.fullmatch(
        r"verdict=\w+ log-odds=\S+ action=accept bytes=\d+ ms=\S+ "
        + re.escape(r"user='a@example.com,b\x20c\n@example.com' ")
        + re.escape(r"message-id='<a\x27\x1b[2J\xc3\xa9@b>' queue-id='QUEUE1'"),
        line,
    )
    assert "secret" not in daemon.log
