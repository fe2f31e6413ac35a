"""However a sender wraps spam, its words are read, and bait that is not shown cannot outvote it."""

import base64
import binascii
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.mail.message import Message
from spamnb.mail.mime import Splitter
from tests.mail.parts import bag_of, multipart, part

WORDS = "Claim your prize today, before the draw closes, at the desk in the town hall"
BAIT_WORDS = "Shall we revert the patch that broke the build on the old machines yesterday"
SPAM = part("text/html", f"<p>{WORDS}".encode())
BAIT = part("text/plain", BAIT_WORDS)
ENCODED = base64.b64encode(WORDS.encode()).decode()
BASE64 = "Content-Transfer-Encoding: base64"
ATTACHED = "Content-Disposition: attachment"
RELAY = "Received: from localhost (a.example [192.0.2.7]) by mx.example.com\n"
REPORTER = "Received: from localhost by mx.example.com with SpamAssassin (version 4.0.0)\n"
REPORT = "X-Spam-Checker-Version: SpamAssassin 4.0.0\n" + multipart(
    "mixed", SPAM, part("message/rfc822; x-spam-type=original", BAIT)
)


def nested(inner, depth):
    for _ in range(depth):
        inner = multipart("mixed", inner)
    return inner


def forwarded(inner, depth):
    return "Content-Type: message/rfc822\n\n" * depth + inner


def delimited(field, boundary):
    return part(field, f"--{boundary}\n{SPAM}\n--{boundary}--")


SHOWN = {
    "comments": part("(a (b)) text (c) / html (d); charset (e) = utf-8", f"<p>{WORDS}"),
    "semicolon": delimited('multipart/mixed; a="; boundary=c"; boundary="a;(b"', "a;(b"),
    "sections": delimited("multipart / mixed; boundary*1=b; boundary*0=a", "ab"),
    "lost-indent": delimited("multipart/mixed;\nboundary=b", "b"),
    "no-blank-line": f"Content-Type: multipart/mixed; boundary=b\n--b\n{SPAM}",
    "same-boundary": part("multipart/mixed; boundary=b", "--b\n" + delimited("multipart/a; boundary=b", "b")),
    "more-after-delimiter": part("multipart/mixed; boundary=b", f"--b\n{part('a/b', '')}\n--b x\n{SPAM}"),
    "false-delimiter": part("multipart/mixed; boundary=b", f"--b\n\n--bb\n{part('a/b', WORDS)}"),
    "two-types": "Content-Type: image/png\n" + SPAM,
    "two-encodings": "Content-Transfer-Encoding: 7bit\n" + SPAM,
    "spaced-base64": part("text/plain", " \t\n".join(ENCODED), BASE64),
    "padded-base64": part("text/plain", "".join(base64.b64encode(c.encode()).decode() for c in WORDS), BASE64),
    "uuencoded": part(
        "text/plain",
        "begin 644 a\n" + binascii.b2a_uu(WORDS[:45].encode()).decode() + "`\nend",
        "Content-Transfer-Encoding: x-uuencode",
    ),
    "controls": part("text/plain", "\0".join(WORDS)),
    "reversed": part("text/plain", f"\u202e{WORDS[::-1]}\nrest"),
    "reversed-in-reverse": part("text/plain", "\u202eez\u202dri\u202cp \u05d0 mialc"),
    "false-armour": part("text/plain", f"-----BEGIN PGP MESSAGE-----\n{WORDS}\n-----END PGP MESSAGE-----"),
    "deep": nested(SPAM, 200),
    "long-forwarded": forwarded(SPAM, 99),
    "after-empty-parts": multipart("mixed", *[part("text/plain", "")] * 10_001, SPAM),
    "unknown-multipart": multipart("mixed", multipart("x-headers", SPAM)),
    "unknown-alternative": multipart("alternative", SPAM, part("text/html-x", BAIT_WORDS)),
    "plain-alternative-last": multipart("alternative", SPAM, BAIT),
    "mixed-alternative-last": multipart("alternative", SPAM, multipart("mixed", BAIT)),
    "empty-html-last": multipart("alternative", BAIT, SPAM, part("text/html", "<p>")),
    "named-html": multipart("alternative", BAIT, part("text/html; name=a", WORDS)),
    "attachment": multipart("mixed", part("text/plain", BAIT_WORDS, ATTACHED), SPAM),
    "attached-multipart": multipart("mixed", f"{ATTACHED}\n{multipart('alternative', BAIT)}", SPAM),
    "attachment-after-blanks": multipart("mixed", part("text/plain", " " * 5000 + WORDS), forwarded(BAIT, 1)),
    "forward": multipart("mixed", forwarded(BAIT, 1), SPAM),
    "resource": multipart("related", SPAM, BAIT),
    "named-root": multipart('related; start="<a>"', BAIT, "Content-ID: <a>\n" + SPAM),
    "signature": multipart("signed", SPAM, BAIT),
    "after-the-end": delimited("multipart/mixed; boundary=b", "b") + f"\n--b\n{BAIT}",
    "deep-bait": multipart("mixed", nested(BAIT, 101), SPAM),
    "unsplit-bait": multipart("mixed", part("multipart/mixed", BAIT_WORDS), SPAM),
    "bait-as-header": multipart("mixed", BAIT_WORDS, SPAM),
    "report-with-no-line": REPORT,
    "report-below-a-relay": RELAY + REPORTER + REPORT,
    "report-by-greeting": RELAY.replace("by", "(with SpamAssassin) by") + REPORT,
}  # fmt: skip
PERHAPS_SHOWN = {
    "earlier-html": multipart("alternative", SPAM, part("text/html", BAIT_WORDS)),
    "plain-beside-a-picture": multipart(
        "alternative", part("text/plain", WORDS), part("text/html", "<img src=a>")
    ),
    "second-subject": f"Subject: Hello\nSubject: {WORDS}\n{BAIT}",
    "stray-line": f"{WORDS}\n{BAIT}",
    "damaged-base64": part("text/plain", " ".join(ENCODED) + " = = //// ", BASE64),
    "after-costly-pages": multipart("mixed", *[part("text/html", "<p>" * 2000)] * 50, SPAM),
}


@pytest.mark.parametrize("name", SHOWN)
def test_the_spam_counts_and_the_bait_does_not(name):
    words = bag_of(SHOWN[name]).words
    assert {b"claim", b"prize"} <= set(words)
    assert b"revert" not in words


@pytest.mark.parametrize("name", PERHAPS_SHOWN)
def test_what_only_some_mail_programs_show_is_doubtful(name):
    assert {b"claim", b"prize"} <= set(bag_of(PERHAPS_SHOWN[name]).doubtful)


def test_a_field_that_starts_like_a_delimiter_does_not_end_the_header():
    raw = b"Content-Type: multipart/mixed; boundary=b\n--b: c\nstray line\nSubject: prize\n\n--b\n"
    assert Message(raw).subject == "prize"


def test_a_fault_in_one_reader_costs_only_its_part(monkeypatch):
    monkeypatch.setattr("spamnb.mail.html.page.read_page", lambda source: 1 / 0)
    tokens = bag_of(multipart("mixed", SPAM, BAIT)).tokens()
    assert {b"revert", b"disguise:unread-part"} <= set(tokens)


def test_a_true_report_is_unwrapped_below_a_local_step():
    local = "Received: from mx.example.com by store.example.com with LMTP\n"
    assert Message((local + REPORTER + REPORT).encode()).texts == [BAIT_WORDS]


@pytest.mark.parametrize("quote", ["", "> "])
def test_armour_gives_no_words_and_signed_text_does(quote):
    lines = [
        *("-----BEGIN PGP SIGNED MESSAGE-----", "Hash: SHA256", "", "Signed text"),
        *(
            "-----BEGIN PGP SIGNATURE-----",
            "Version: GnuPG v2",
            "",
            ENCODED[:64],
            ENCODED[:22] + "==",
        ),
        *("=1x8b", "-----END PGP SIGNATURE-----", "after"),
    ]
    text = "\n".join(quote + line for line in lines)
    assert bag_of(part("text/plain", text)).words == [b"signed", b"text", b"after"]


@pytest.mark.parametrize("charset", ["utf-8", "gbk", "iso-2022-jp"])
@pytest.mark.parametrize("cut", range(1, 6))
def test_a_letter_may_be_split_across_encoded_words(charset, cut):
    data = "中文本日".encode(charset)
    words = [f"=?{charset}?B?{base64.b64encode(d).decode()}?=" for d in (data[:cut], data[cut:])]
    assert Message(("Subject: " + "\n ".join(words)).encode()).subject == "中文本日"


def test_white_space_does_not_push_a_subject_out_of_reach():
    assert Message(b"Subject: a" + b" " * 5000 + b"prize").subject == "a prize"


def as_email(tree):
    message = EmailMessage()
    if isinstance(tree, list):
        message.make_mixed()
        for child in tree:
            message.attach(as_email(child))
    else:
        message.set_content(tree[0], "application", "x", cte=tree[1])
    return message


def leaves(node):
    return [leaf for child in node.children for leaf in leaves(child)] or [node]


CONTENTS = st.lists(st.sampled_from([b"a", b"\n", b"--", b"=", b" ", b"A: b"])).map(b"".join)
LEAVES = st.tuples(CONTENTS, st.sampled_from(["base64", "quoted-printable", "7bit"]))


@given(
    st.lists(
        st.recursive(LEAVES, lambda s: st.lists(s, min_size=1), max_leaves=8),
        min_size=1,
        max_size=3,
    )
)
def test_the_parts_are_those_that_pythons_own_library_wrote(tree):
    written = as_email(tree)
    raw = written.as_bytes()
    expected = [leaf.get_content() for leaf in written.walk() if not leaf.is_multipart()]
    assert [leaf.data() for leaf in leaves(Splitter().split(raw))] == expected
