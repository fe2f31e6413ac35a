"""Whether a message fits its sender."""

from hypothesis import given
from hypothesis import strategies as st

from spamnb.features.meanings import meaning_of
from spamnb.features.sender import sender_tokens
from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from tests.support import mail

PAGE = '<p>Thanks from Corner Shop. <a href="https://cornershop.example/orders/tk8Xw">Track</a>'
SIGNATURE = "v=1; a=rsa-sha256; c=relaxed/relaxed;\n d=cornershop.example; h=From : To; b=abc"


def shop_mail(sender):
    return Message(mail(PAGE, From=sender, Content_Type="text/html", DKIM_Signature=SIGNATURE))


def test_mail_from_the_domain_that_it_names_fits():
    assert set(tokenize(shop_mail('"Corner Shop" <news@mail.cornershop.example>')).marks) >= {
        *(b"domain-in-name:yes", b"domain-in-text:yes", b"domain-in-footer:yes"),
        *(b"same-domain:links", b"same-domain:dkim", b"name-in-links:yes", b"host-labels:3"),
        *(b"dkim-form:a=rsa-sha256", b"dkim-form:h=From:To", b"link-word:orders"),
    }


def test_a_borrowed_name_does_not_fit():
    marks = set(tokenize(shop_mail('"Corner Shop" <Jo.Lee84@quickdeals.example>')).marks)
    assert marks >= {b"domain-in-name-and-text:no+no", b"other-domain:links", b"mailbox-form:A.0"}
    assert {mark for mark in marks if mark.startswith(b"link-word:")} == {
        b"link-word:https",
        b"link-word:orders",
    }


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=40))
def test_any_sender_gives_plain_tokens_that_explain_can_describe(text):
    for token in sender_tokens(shop_mail(f"{text} <{text}@{text}.example>"), ["a.example"], []):
        assert token.split() == [token]
        assert meaning_of(token.decode())
