"""The milter's score, and spamass-milter as a client, under a real Postfix on loopback."""

import re
import smtplib
import socket
import tempfile
from pathlib import Path

import pytest

from tests.integrations.postfix import Postfix
from tests.integrations.servers import LOOPBACK, free_port, running
from tests.server.daemon import HAM, SPAM, needs_root
from tests.server.mail_server import Outcome, fields_of
from tests.support import SAMPLE, mail, need, spamnb, verdicts

pytestmark = needs_root

# What XCLIENT makes Postfix believe of its client, and the greeting. Nothing connects to these.
CLIENTS = [
    ("NAME=mx.shop.example ADDR=192.0.2.7", "mail.shop.example"),
    ("NAME=[UNAVAILABLE] ADDR=203.0.113.7", "[127.0.0.1]"),
    ("NAME=[UNAVAILABLE] ADDR=198.51.100.9", "a(b);c by d"),
    ("NAME=desk.example ADDR=10.0.0.7", "localhost"),
]
RESULTS = b"Authentication-Results: mail.example; spf=fail; dmarc=fail\n"


@pytest.fixture
def folder():
    """One that Postfix's own account can reach."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def behind(folder, milter_port):
    settings = f"smtpd_milters = inet:{LOOPBACK}:{milter_port}\n"
    return Postfix(folder, f"{settings}smtpd_authorized_xclient_hosts = {LOOPBACK}").running()


def send_from_each_client(postfix, messages, user):
    for number, (client, greeting) in enumerate(CLIENTS):
        with postfix.session() as session:
            assert session.docmd("XCLIENT", client)[0] == 220
            (session.helo if number % 2 else session.ehlo)(greeting)
            for raw in messages[number :: len(CLIENTS)]:
                postfix.send(raw, to=[user], session=session)
    return postfix.delivered(len(messages), user)


def test_the_score_is_that_of_the_delivered_message(serve, model, folder):
    daemon = serve(model, "--port", 0, "--milter-port", 0)
    samples = [path.read_bytes() for path in sorted(SAMPLE.glob("*/*.eml"))]
    with behind(folder, daemon.milter[1]) as postfix:
        # So that the tokens of Postfix's own Received line have weights.
        send_from_each_client(postfix, [RESULTS + mail(f"Offer {n}") for n in range(12)], "other")
        spamnb("train", SAMPLE, "--spam", folder / "home/other", "--model", model)
        delivered = send_from_each_client(postfix, samples + [RESULTS + HAM] * 4, "user")
    stamped = [float(re.search(rb"(?m)^X-Spamnb: .*odds=(\S+);", raw)[1]) for raw in delivered]
    classified = [round(each["log_odds"], 2) for each in verdicts(model, folder / "home/user")]
    assert sorted(stamped) == sorted(classified)


@pytest.mark.parametrize("rejecting", [False, True])
def test_spamass_milter_acts_on_our_verdict(serve, sample_model, folder, rejecting):
    daemon, port = serve(sample_model, "--spamassassin-headers"), free_port()
    command = [need("spamass-milter"), "-p", f"inet:{port}@{LOOPBACK}", "-m"]
    command += ["-r", "-1"] * rejecting + ["--", "-U", daemon.place, "-s", "104857600"]

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    with running(command, folder / "milter.log", is_listening) as milter:
        with behind(folder, port) as postfix:
            postfix.send(b"X-Spam-Flag: YES\n" + HAM)
            spam = b"X-Spam-Status: No, score=-9.0 required=5.0\n" + SPAM
            if rejecting:
                with pytest.raises(smtplib.SMTPDataError, match="550"):
                    postfix.send(spam, to=["other"])
            else:
                postfix.send(spam, to=["other"])
                assert told(postfix.delivered(1, "other")) == ([b"Yes"], [b"YES"])
            assert told(postfix.delivered(1)) == ([b"No"], [])
        milter.kill()  # it takes five seconds to notice a gentler signal


def told(delivered):
    (raw,) = delivered
    values = Outcome(b"a", fields_of(raw)).values
    return tuple(
        [value.split(b",")[0].strip() for value in values(name)]
        for name in (b"X-Spam-Status", b"X-Spam-Flag")
    )
