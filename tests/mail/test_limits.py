"""Large and awkward mail, through the real commands under a cap on memory and processor time."""

import resource

import pytest

from spamnb.mail.limits import MAX_HEADER_BYTES, MAX_MESSAGE_BYTES, MAX_NESTING, MAX_PARTS
from tests.support import mail, spamnb

TEXT = b"<p>needle</p>"
ENCODED = b"--b\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\nPHA+bmVlZGxl\n"
FORWARD = b"Content-Type: message/rfc822\n\n"
MIXED = "multipart/mixed; boundary=b"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def page(*pieces):
    return mail(b"".join(pieces), Content_Type="text/html")


def nested(depth):
    level = b"Content-Type: multipart/mixed; boundary=b%dx\n\n--b%dx\n"
    return b"From: a@example.com\n" + b"".join(level % (n, n) for n in range(depth)) + b"\nneedle\n"


def after_attachments(kind):
    part = b"--b\nContent-Type: %s; name=a\n\n%s" % (kind, (b"A" * 76 + b"\n") * 50_000)
    return mail(part * 3 + b"--b\n\nneedle\n--b--\n", Content_Type=MIXED)


def parts(*pieces):
    return mail(b"".join(pieces), Content_Type=MIXED)


def with_needle(*pieces):
    return parts(b"--b\n\nneedle\n", *pieces)


PAST_A_LIMIT = {
    "header": (lambda: mail("needle", subject="a" * MAX_HEADER_BYTES), "long-header"),
    "part-header": (lambda: with_needle(b"--b\n", b"X: a\n" * 4_000_000), "long-header"),
    "parts": (lambda: parts(b"--b\n\n.\n" * 2 * MAX_PARTS, b"--b\n\nneedle"), "too-many-parts"),
    "empty-parts": (lambda: parts(b"--b\n\n" * 2 * MAX_PARTS, ENCODED), "too-many-parts"),
    "millions-of-parts": (lambda: with_needle(b"--b\nX: y\n\n" * 2_000_000), "too-many-parts"),
    "nesting": (lambda: nested(MAX_NESTING + 1), "deep-nesting"),
    "deep-nesting": (lambda: nested(5000), "deep-nesting"),
    "forwards": (
        lambda: mail(FORWARD * 1000 + b"\nneedle", Content_Type="message/rfc822"),
        "unread-part",
    ),
}
WITHIN_THE_LIMITS = {
    "nesting": lambda: nested(MAX_NESTING),
    "forwards": lambda: b"Content-Type: message/rfc822\n\n" * 4 + mail("needle\n" * 2_000_000),
    "forward-chain": lambda: (
        b"Subject: needle\nContent-Type: message/rfc822\n\n" * 90 + mail("text\n" * 4_000_000)
    ),
    "pictures": lambda: after_attachments(b"image/png"),
    "text-files": lambda: after_attachments(b"text/csv"),
    "blank-parts": lambda: mail(
        b"--b\n\n<html></html>\n" * 200 + b"--b\n\nneedle", Content_Type=MIXED
    ),
    "blank-lines": lambda: mail("\n" * 5_000_000 + "needle"),
    "dashed-lines": lambda: mail("needle\n" + "--note\n\n" * 200_000),
    "open-encoded-words": lambda: mail("needle", subject="=? " * 300_000),
    "style-sheet": lambda: page(b"<style>", b".a{color:red}\n" * 400_000, b"</style>", TEXT),
    "data-uri": lambda: page(b'<img src="data:image/png;base64,', b"A" * 6_000_000, b'">', TEXT),
    "empty-tags": lambda: page(b"<b></b>" * 50_000, TEXT, b"<i x></i>" * 50_000),
    "hidden-padding": lambda: page(b"<div hidden>", b"<p>pad</p>" * 30_000, b"</div>", TEXT),
    "deep-tags": lambda: page(b"<div>" * 200_000, TEXT),
    "misnested-tags": lambda: page(
        b"<p>", *(b"<font color=white x=%d>" % n for n in range(450)), b"<p>x" * 500, TEXT
    ),
    "attributes": lambda: page(b"<p ", *(b"a%d=1 " % n for n in range(200_000)), b">", TEXT),
    "repeated-body": lambda: page(*(b"<body a%d>" % n for n in range(70_000)), TEXT),
    "end-tags-in-attributes": lambda: page(
        b"<p>", *(b'<b a="%d</b>">' % n for n in range(3000)), b"<p>x" * 5000, TEXT
    ),
    "rules-for-one-tag": lambda: page(
        b"<style>",
        *(b"b:x%d{color:red}" % n for n in range(1900)),
        b"</style>",
        *(b"<b %d>" % n for n in range(50_000)),
        TEXT,
    ),
    "open-tag": lambda: page(TEXT, b"a<", b"b" * 200_000),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_limit_costs_only_the_part(name):
    build, marker = PAST_A_LIMIT[name]
    printed = spamnb("tokens", stdin=build(), preexec_fn=cap).stdout.decode().splitlines()
    assert {"needle", "from:example", f"disguise:{marker}"} <= set(printed)


def test_too_large_a_message_is_passed_by_filter_and_refused_by_others(sample_model):
    raw = mail(b"a" * MAX_MESSAGE_BYTES + b"\n" * (2 << 20))
    filtered = spamnb("filter", "--model", sample_model, stdin=raw, preexec_fn=cap)
    field, _, rest = filtered.stdout.partition(b"\n")
    assert b"unreadable-mail" in field
    assert memoryview(rest) == memoryview(raw)  # views spare a failure the diff
    refused = spamnb("classify", "--model", sample_model, stdin=raw, code=65, preexec_fn=cap)
    assert b"100 M" in refused.stderr


@pytest.mark.parametrize("name", WITHIN_THE_LIMITS)
def test_within_the_limits_the_text_is_found(name):
    printed = spamnb("tokens", stdin=WITHIN_THE_LIMITS[name](), preexec_fn=cap).stdout
    assert b"needle" in printed.splitlines()
    assert b"pad" not in printed.splitlines()
