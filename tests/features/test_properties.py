import base64
import quopri
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.features.tokenizer import tokenize
from spamnb.features.words import split_words
from spamnb.mail.message import Message
from spamnb.mail.stamp import stamp
from tests.support import ROOT, SAMPLE, mail, spamnb

FIXTURES = [path.read_bytes() for path in sorted((ROOT / "tests" / "fixtures").glob("*.eml"))]
MAIL = FIXTURES + [path.read_bytes() for path in sorted(SAMPLE.glob("*/*.eml"))]
SYNTAX = [
    *(b"\n", b"\n\n", b"\r", b"\0", b"\x1b$B", b"\xff\xfe", b"=", b"=?utf-8?b?", b"?=", b'"'),
    *(b"\n--b\n", b"<", b"<!--", b"<p hidden>", b"<style>", b"{", b"}", b"&#xd800;", b"@", b"://"),
    *(b"\nContent-Type: message/rfc822\n", b"\nContent-Type: multipart/mixed; boundary=b\n"),
    *(b"\nContent-Transfer-Encoding: base64\n", b"; charset=utf-7", b"; charset=utf-16"),
    *(b"\nDate: \xc2\xb2:", b"\nReceived: from ", b"<select>", b"<table>", b"<svg>", b"<frameset>"),
]
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(SYNTAX) | st.binary())

FRENCH = "Votre café préféré est déjà prêt à côté de la fenêtre"
RUSSIAN = "Завтра утром мы встречаемся в новом офисе"
CHINESE = "明天下午我们在公司开会 请大家准时参加"
JAPANESE = "明日の会議は 午後三時から 始まります"
CHARSETS = [
    *((FRENCH, "latin-1", name) for name in ("ISO-8859-1", "latin1", "unknown-8bit", "idna", "")),
    *((RUSSIAN, "koi8-r", name) for name in ("KOI8-R", "cskoi8r", "")),
    *((CHINESE, "gbk", name) for name in ("GBK", "gb2312", "x-gbk", "cp936", "us-ascii", "")),
    *((JAPANESE, "shift_jis", name) for name in ("Shift_JIS", "x-sjis", "cp932", "")),
    *((JAPANESE, "iso2022_jp", name) for name in ("ISO-2022-JP", "iso2022_jp", "")),
    *(("明天下午我們在公司開會 請大家準時參加", "big5", name) for name in ("Big5", "")),
    *((RUSSIAN, "utf-16", name) for name in ("UTF-16", "")),
    *((FRENCH, "utf-8", name) for name in ("utf8", "iso-8859-1", "default", "")),
    (FRENCH, "utf-16-be", "UTF-16BE"),
    (FRENCH, "utf-8-sig", "utf-8"),
    (RUSSIAN, "cp1251", "windows-1251"),
    ("สวัสดีตอนเช้า", "cp874", "windows-874"),
    ("שלום לכולם", "iso8859-8", "iso-8859-8-i"),
]
TRANSFERS = {"8bit": bytes, "base64": base64.encodebytes, "quoted-printable": quopri.encodestring}

BOOKKEEPING = [
    b"X-Spamnb: spam; score=0.99",
    b"X-Spam-Status: Yes, score=12.0\n\ttests=BAYES_99",
    b"X-Spam-Flag: YES",
    b"X-Spam-Report: Analyse d\xc3\xa9taill\xc3\xa9e",
    b"X-Bogosity: Spam, tests=bogofilter",
    b"X-Rspamd-Action: add header",
    b"X-Forefront-Antispam-Report: SFV:SPM;SCL:9",
    b"X-MS-Exchange-Organization-SCL: 9",
    b"X-Gmail-Labels: Spam,Unread",
    b"X-Mozilla-Status: 0001",
    b"X-Keywords: Junk",
    b"Status: RO",
    b"X-UID: 17",
    b"Content-Length: 120",
    b"Return-Path: <sender@example.com>",
    b"Delivered-To: user+junk@example.com",
    b"Received: from mx.example.com by store.example.com with LMTP id 1; 3 Jan 2022 10:00 +0000",
    b"Received: from localhost (localhost [127.0.0.1])\n\tby mx.example.com (Postfix) with ESMTP",
    b"Received: by mx.example.com (Postfix, from userid 1000) id 2",
]


def bag(raw):
    return tokenize(Message(raw))


@settings(max_examples=1000)
@given(st.sampled_from(MAIL) | st.binary(), st.lists(EDITS, max_size=6))
def test_any_bytes_give_printable_tokens(raw, edits):
    for place, removed, inserted in edits:
        at = int(place * len(raw))
        raw = raw[:at] + inserted + raw[at + removed :]
    for token in bag(raw).tokens():
        assert token != b"disguise:unread-part"  # which is what a fault in a reader would give
        assert token.split() == [token]
        assert "Cc" not in map(unicodedata.category, token.decode())


@settings(max_examples=500)
@given(
    st.sampled_from([b"", b"\n", b" ", b"\xef\xbb\xbf", b"From a\n", b">From a\n", b"Hello\n"]),
    st.sampled_from(MAIL),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
)
def test_stamping_changes_no_token(start, raw, newline):
    raw = (start + raw).replace(b"\n", newline)
    assert bag(stamp(raw, b"X-Spamnb", b"spam; score=0.99")) == bag(raw)


@given(st.text("中文一鿿䷿。，！、…の\u200b", min_size=1, max_size=12))
def test_the_quick_way_through_chinese_gives_the_same_words(text):
    # A leading no-break space sends the text the long way.
    assert split_words(text) == split_words("\xa0" + text)


@pytest.mark.parametrize("transfer", TRANSFERS)
@pytest.mark.parametrize(
    ("text", "codec", "name"), CHARSETS, ids=[f"{c}-{n}" for _, c, n in CHARSETS]
)
def test_charsets_keep_the_words(text, codec, name, transfer):
    kind = f'text/plain; charset="{name}"' if name else "text/plain"
    body = TRANSFERS[transfer](text.encode(codec))
    raw = mail(body, Content_Type=kind, Content_Transfer_Encoding=transfer)
    assert bag(raw).words == split_words(text)


@given(
    st.text(st.characters(categories=["L", "N", "Zs"]), min_size=1, max_size=100),
    st.sampled_from(["utf-8", "utf-16", "gb18030"]),
    st.sampled_from(["base64", "quoted-printable"]),
    st.sampled_from([b"\n", b"\r\n"]),
)
def test_reencoding_keeps_the_words(text, charset, transfer, newline):
    data = text.encode(charset)
    body = base64.encodebytes(data) if transfer == "base64" else b"=" + data.hex("=").encode()
    raw = mail(
        body, Content_Type=f"text/plain; charset={charset}", Content_Transfer_Encoding=transfer
    )
    assert bag(raw.replace(b"\n", newline)).words == split_words(text)


@pytest.mark.parametrize(
    ("text", "charset"),
    [(FRENCH, "iso-8859-1"), (RUSSIAN, "koi8-r"), (CHINESE, "gbk"), (JAPANESE, "iso-2022-jp")],
)
def test_a_subject_gives_the_same_tokens_encoded_or_raw(text, charset):
    def subject_words(subject):
        raw = mail(subject="@@", Content_Type=f"text/plain; charset={charset}")
        marks = bag(raw.replace(b"@@", subject)).marks
        return {mark for mark in marks if mark.startswith(b"subject:")}

    encoded = b"=?%s?B?%s?=" % (charset.encode(), base64.b64encode(text.encode(charset)))
    expected = {b"subject:" + word for word in split_words(text)}
    assert subject_words(encoded) == subject_words(text.encode(charset)) >= expected


@settings(max_examples=300)
@given(
    st.sampled_from([raw for raw in MAIL if not raw.startswith((b"From ", b"\xef"))]),
    st.lists(st.sampled_from(BOOKKEEPING), max_size=5),
    st.lists(st.sampled_from([f for f in BOOKKEEPING if not f.startswith(b"Rec")]), max_size=3),
    st.sampled_from([b"", b"[SPAM] ", b"***SPAM*** ", b"{Spam?} ", b"*****SPAM***** ", b"SPAM: "]),
    st.sampled_from([b"\n", b"\r\n"]),
    st.integers(0, 2),
)
def test_what_happens_after_sending_changes_no_token(raw, above, below, tag, newline, blanks):
    head, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    head = head.replace(b"\nSubject: ", b"\nSubject: " + tag)
    stored = b"\n".join([*above, head, *below, b"", body]) + b"\n" * blanks
    assert bag(stored.replace(b"\n", newline)) == bag(raw)


@pytest.mark.parametrize("name", ["forwarded", "gbk-raw-subject", "decoy-plain-part"])
def test_a_spamassassin_report_is_unwrapped(name):
    original = (ROOT / "tests" / "fixtures" / f"{name}.eml").read_bytes()
    report = mail(
        b"--r\nContent-Type: text/plain\n\nThis message is possible spam.\n"
        b"--r\nContent-Type: message/rfc822; x-spam-type=original\n\n%s\n--r--\n" % original,
        Received="from localhost by mx.example.com\n\twith SpamAssassin (version 4.0.0); 3 Jan 2022",
        X_Spam_Checker_Version="SpamAssassin 4.0.0",
        Content_Type="multipart/mixed; boundary=r",
    )
    assert bag(report) == bag(original)


def test_delivery_and_storage_change_no_token(tmp_path, sample_model):
    sent = mail("Hello\n\nFrom now on it is FREE!\n")
    delivered = spamnb("filter", "--model", sample_model, stdin=sent).stdout
    (tmp_path / "mbox").write_bytes(
        b"From - Mon Jan  3 10:00:00 2022\n%s\n" % delivered.replace(b"\nFrom ", b"\n>From ")
    )
    (tmp_path / ".Junk" / "cur").mkdir(parents=True)
    (tmp_path / ".Junk" / "cur" / "1:2,S").write_bytes(delivered)
    expected = spamnb("tokens", stdin=sent).stdout
    assert b"\nfree\n" in expected
    for store in ("mbox", ".Junk"):
        assert spamnb("tokens", tmp_path / store).stdout == expected
