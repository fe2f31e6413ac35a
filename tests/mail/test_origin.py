"""Who sent a message and how it came, whatever the sender wrote."""

import pytest

from spamnb.mail.authentication import results
from spamnb.mail.message import Message
from spamnb.mail.relays import is_outside_relay, read_relay
from tests.support import mail

RELAY = "Received: from a.example (a.example [192.0.2.7])\n\tby mx.example.com with ESMTP id 1\n"
PASSED = "Authentication-Results: mx.example.com; spf=pass; dkim=pass; dmarc=pass\n"
FAILED = "Authentication-Results: mx.example.com; dmarc=fail\n"
FOREIGN = PASSED.replace("example.com", "example.net")


@pytest.mark.parametrize(
    "line",
    [
        "from localhost (unknown [192.0.2.7]) by mx.example.com (Postfix) with ESMTP id 1",
        "from [127.0.0.1] (a.example [IPv6:2001:db8::7])\r\n\tby mx.example.com with ESMTP",
        "from by (a.example [192.0.2.7]) by mx.example.com",
        "from imap.lmtp.example ([::ffff:192.0.2.7]) by pop3.example.com with SMTP",
        'from a ([192.0.2.7]) by mx.example.com for <" with lmtp "@example.com>',
        "from [192.0.2.7] (port=25 helo=localhost) by mx.example.com with esmtp (Exim 4.96)",
        "from unknown (HELO by 127.0.0.1 with local) (192.0.2.7) by mx.example.com with SMTP",
        "from a.example by mx.example.com with SMTP",
    ],
)
def test_a_greeting_does_not_hide_a_relay(line):
    assert is_outside_relay(line)


@pytest.mark.parametrize(
    "line",
    [
        "from mx.example.com (localhost [127.0.0.1]) by mx.example.com (192.0.2.1) with ESMTP",
        "from mx.example.com (localhost [IPv6:::1]) by mx.example.com",
        "from gate.example.com ([10.1.2.3]:4025) by store.example.com with esmtp",
        "from mx.example.com ([192.0.2.1]) by store.example.com (Dovecot) with LMTP id 1",
        "from imap.example.com [192.0.2.1]\n\tby laptop with IMAP (fetchmail-6.4)",
        "by mx.example.com (Postfix, from userid 1000) id 2",
    ],
)
def test_steps_inside_are_no_relay(line):
    assert not is_outside_relay(line)


def test_remarks_on_encryption_are_not_part_of_the_source():
    line = (
        "from a (b [192.0.2.7])\n\t(using TLSv1.3 with cipher X (256/256 bits))\n\tby mx (Postfix)"
    )
    assert read_relay(line) == ("from a (b [192.0.2.7]", "mx", True)


@pytest.mark.parametrize(
    ("value", "sender"),
    [
        ("Ann <Ann@Example.com>", "ann@example.com"),
        ("ann@example.com (boss@example.org)", "ann@example.com"),
        ('"<boss@example.org>, (" <ann@example.com>', "ann@example.com"),
        ("boss@example.org <ann@example.com>", "ann@example.com"),
        ("=?utf-8?q?=3Cboss=40example.org=3E?= <ann@example.com>", "ann@example.com"),
        ("Lee, Ann <ann@example.com>", "ann@example.com"),
        ('"boss@example.org"', ""),
        ("boss@example.org <>", ""),
        ("<boss@example.org> <ann@example.com>", ""),
        ("boss@example.org, ann@example.com", ""),
        ("boss@example.org\nFrom: ann@example.com", ""),
    ],
)
def test_the_sender_is_the_one_real_address(value, sender):
    assert Message(mail(From=value)).sender == sender


def test_recipients():
    raw = mail(To='"Lee, Ann" <A@x.example>, Team: b@x.example;', Bcc="c@x.example")
    assert Message(raw).recipients == ["a@x.example", "b@x.example", "c@x.example"]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (FAILED + RELAY + PASSED, "dmarc=fail"),
        (RELAY + PASSED, "spf=pass dkim=pass dmarc=pass"),
        (RELAY + FOREIGN, ""),
        (RELAY + RELAY + PASSED, ""),
        (RELAY + "Received-SPF: pass\n", ""),
        ("Received-SPF: Softfail (x)\n" + RELAY, "spf=softfail"),
        ('Authentication-Results: mx; spf=none (a (b); dkim=pass) x="; dkim=pass"\n', "spf=none"),
    ],
)
def test_only_the_receivers_results_count(head, expected):
    assert results(Message(head.encode() + mail()).fields) == expected.split()


@pytest.mark.parametrize(
    ("head", "fails"),
    [
        (FAILED + RELAY + PASSED, True),
        (RELAY + FAILED + PASSED * 50, True),
        (RELAY + PASSED + RELAY + FAILED, True),
        (FAILED.replace(";", '; spf=none smtp.helo=("' + "x" * 5000 + ";") + RELAY, True),
        (PASSED + RELAY + FAILED.replace("example.com", "example.net"), False),
        (PASSED.replace(";", " (dmarc=fail);", 1) + RELAY, False),
    ],
)
def test_a_failure_of_dmarc_cannot_be_hidden(head, fails):
    assert Message(head.encode() + mail()).fails_dmarc is fails
