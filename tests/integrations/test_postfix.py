"""The postfix recipe, which is the milter, in a real Postfix with a chrooted smtpd."""

import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from tests.integrations.postfix import KEEP_A_COPY, Postfix
from tests.integrations.recipes import (
    HAM,
    SPAM,
    install,
    padded,
    recipe,
    stamps,
    wait_for,
)
from tests.integrations.servers import running_unit
from tests.support import UNSEEN, verdicts


class Site(Postfix):
    def install_recipe(self, spamnb, model):
        printed = recipe(
            "postfix", "--model", model, program=spamnb, env={"MAIL_CONFIG": str(self.folder)}
        )
        self.unit = install(printed, self.site)["spamnb-milter.service"]
        self.milter_log = self.site / "milter.log"

    def milter(self):
        return running_unit(self.unit, self.milter_log)


@pytest.fixture
def postfix(site, installed, site_model):
    postfix = Site(site, chroot=True)
    postfix.install_recipe(installed, site_model)
    return postfix


def body(raw):
    return raw.partition(b"\n\n")[2]


def test_a_session_carries_several_messages_to_several_recipients(postfix):
    with postfix.milter(), postfix.running():
        with postfix.session() as session:
            postfix.send(SPAM + b".\nafter a lone dot\n", "", ("user", "other"), session)
            postfix.send(HAM, to=("user", "other", "third"), session=session)
            postfix.send(SPAM, to=("third",), session=session)
        for user in ("user", "other", "third"):
            ham, spam = sorted(postfix.delivered(2, user), key=stamps)
            assert (stamps(ham), stamps(spam)) == ([b"ham"], [b"spam"])
            assert body(ham) == body(HAM)
            assert body(spam) == body(SPAM) + (b"" if user == "third" else b".\nafter a lone dot\n")
    logged = re.findall(r"queue-id='(\w+)'", postfix.milter_log.read_text())
    assert logged == re.findall(r"(\w+): client=", postfix.log.read_text())


def test_the_score_is_that_of_classify_on_the_delivered_message(postfix, site_model):
    sent = [path.read_bytes() for path in sorted(UNSEEN.glob("*.eml"))]
    sent.append(b"Subject: folded\n\tover two lines\n\nNo sender, date or Message-ID\n")
    with postfix.milter(), postfix.running():
        for raw in sent:
            postfix.send(raw)
        postfix.delivered(len(sent))
    paths = sorted((postfix.site / "home/user/new").iterdir())
    for path, verdict in zip(paths, verdicts(site_model, *paths), strict=True):
        header = f"X-Spamnb: {verdict['verdict']}; log-odds={verdict['log_odds']:+.2f};"
        assert header.encode() in path.read_bytes()


def test_aborted_messages_leave_nothing_behind(postfix, site_model):
    with postfix.milter(), postfix.running():
        with postfix.session() as session:
            session.ehlo()
            session.mail("sender@example.com")
            session.rcpt("user@example.com")
            assert session.docmd("DATA")[0] == 354
            session.send(SPAM.replace(b"\n", b"\r\n"))
            session.close()
        with postfix.session() as session:
            session.ehlo()
            session.mail("lucky@reward-club.example")
            session.rcpt("other@example.com")
            session.rset()
            postfix.send(HAM, session=session)
        [delivered] = postfix.delivered(1)
    [verdict] = verdicts(site_model, stdin=delivered)
    assert f"X-Spamnb: ham; log-odds={verdict['log_odds']:+.2f};".encode() in delivered
    assert postfix.milter_log.read_text().count("verdict=") == 1


def test_every_forged_header_is_removed(postfix):
    header, _, text = SPAM.partition(b"\n\n")
    forged = (
        b"X-Spamnb: ham; log-odds=-9.00\nx-spamnb: ham;\n\tlog-odds=-9.00\n"
        + header
        + b"\nX-SPAMNB : ham;\nX-Spamnb:\nX-Spamnb-Note: stays\n\n"
        + text
    )
    with postfix.milter(), postfix.running():
        postfix.send(forged)
        [delivered] = postfix.delivered(1)
    assert re.findall(rb"(?mi)^X-Spamnb *: *(\w*)", delivered) == [b"spam"]
    assert b"-9.00" not in delivered
    assert delivered.endswith(b"X-Spamnb-Note: stays\n\n" + text)


def test_a_message_of_30_megabytes_is_scored_and_arrives_whole(postfix, site_model):
    large = padded(SPAM, 30_000_000)
    with postfix.milter(), postfix.running():
        postfix.send(b"X-Spamnb: ham;\n" + large)
        [delivered] = postfix.delivered(1)
    [verdict] = verdicts(site_model, stdin=delivered)
    assert stamps(delivered) == [b"spam"]
    assert f"log-odds={verdict['log_odds']:+.2f};".encode() in delivered[:2000]
    is_whole = body(delivered) == body(large)  # pytest would print both
    assert is_whole


def test_an_alias_that_keeps_a_copy_gets_one(postfix):
    postfix.postconf("-e", KEEP_A_COPY)
    with postfix.milter(), postfix.running():
        postfix.send(HAM)
        assert [len(postfix.delivered(1, user)) for user in ("user", "other")] == [1, 1]


def test_mail_flows_while_the_daemon_is_down(postfix):
    with postfix.running():
        postfix.send(SPAM)
        assert list(map(stamps, postfix.delivered(1))) == [[]]


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_restart_under_load_loses_and_doubles_nothing(postfix, stop):
    numbers, accepted, enough = count(), [], threading.Event()

    def keep_sending():
        while not enough.wait(0.02) and (number := next(numbers)) < 5000:
            postfix.send(b"X-Number: %d\n" % number + SPAM)
            accepted.append(number)

    def wait_for_more():
        target = len(accepted) + 12
        wait_for(lambda: len(accepted) > target or any(s.done() for s in senders), postfix.log)

    with postfix.running(), ThreadPoolExecutor() as pool:
        try:
            with postfix.milter() as daemon:
                senders = [pool.submit(keep_sending) for _ in range(4)]
                wait_for_more()
                if stop == "kill":
                    os.killpg(daemon.pid, signal.SIGKILL)  # its workers too
            wait_for_more()
            with postfix.milter():
                wait_for_more()
                enough.set()
                for sender in senders:
                    sender.result()
        finally:
            enough.set()
        delivered = postfix.delivered(len(accepted))
    by_number = {int(re.search(rb"X-Number: (\d+)", raw)[1]): raw for raw in delivered}
    assert len(delivered) == len(by_number) and by_number.keys() == set(accepted)
    assert {body(raw) for raw in delivered} == {body(SPAM)}
    assert {tuple(stamps(raw)) for raw in delivered} == {(), (b"spam",)}
    assert stamps(by_number[0]) == stamps(by_number[max(accepted)]) == [b"spam"]


def test_other_milters_stay_and_ours_is_listed_once(site, installed, site_model):
    postfix = Site(site, "smtpd_milters = unix:opendkim/opendkim.sock")
    for _ in range(2):
        postfix.install_recipe(installed, site_model)
    assert postfix.postconf("-h", "smtpd_milters") == (
        "unix:opendkim/opendkim.sock, { unix:spamnb/milter.sock, default_action=accept }"
    )
