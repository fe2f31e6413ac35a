import pytest

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from tests.support import mail

RELAY = "from relay.shop.example ([192.0.2.7]) by mx.example.com id 4F2; 1 Jan 2026 10:00 +0000"


def marks(raw):
    return tokenize(Message(raw)).marks


@pytest.mark.parametrize(
    "tag",
    [
        *("[SPAM] ", "[Bulk] ", "[***SPAM*** Score/Req: 12.3/5.0] ", "*****SPAM***** ", "{Spam?} "),
        *("{Definitely Spam?} ", "[Norton AntiSpam] ", "**JUNK** ", "++SPAM++ ", "[PHISHING] "),
        "*** SPAMVERDACHT *** ",
    ],
)
def test_another_filters_tag_is_no_feature_wherever_it_stands(tag):
    assert marks(mail(subject=f"[EXTERNAL] {tag}Offer")) == marks(mail(subject="[EXTERNAL] Offer"))


def test_a_subject_about_spam_keeps_its_words():
    assert b"subject:spam" in marks(mail(subject="Too much spam (and junk)"))


@pytest.mark.parametrize("protocol", ["LMTP", "HTTPS", "mapi"])
def test_a_last_local_hop_is_no_feature(protocol):
    raw = mail(Received=RELAY)
    hop = f"Received: from a.example.com by b.example.com with {protocol}; 1 Jan 2026 10:01\n"
    assert b"received:relay" in marks(raw)
    assert marks(hop.encode() + raw) == marks(raw)


def test_domains_are_compared_with_the_senders():
    raw = mail(
        "See https://www.shop.co.uk/sale",
        From="Shop <news@mail.shop.co.uk>",
        Reply_To="desk@other.co.uk",
        Authentication_Results="mx.example.com; spf=pass; dkim=fail",
    )
    expected = {b"same-domain:links", b"other-domain:reply-to", b"auth:spf=pass", b"auth:dkim=fail"}
    assert expected <= set(marks(raw))


def test_thousands_of_blank_words_do_not_crowd_out_the_text():
    blanks = "\u200c\u00a0" * 9000
    assert tokenize(Message(mail(f"{blanks} cheap pills {blanks}"))).words == [b"cheap", b"pills"]


@pytest.mark.parametrize("kind", ["message/rfc822", "text/rfc822-headers"])
def test_verdicts_inside_a_forward_or_a_bounce_are_no_features(kind):
    inner = mail("Hello", subject="[SPAM] Offer", X_Spam_Flag="YES")
    words = tokenize(Message(mail(inner, Content_Type=kind))).words
    assert words == ([b"offer", b"hello"] if kind == "message/rfc822" else [])
