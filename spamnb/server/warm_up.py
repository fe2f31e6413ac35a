"""Do before the first request what would otherwise slow it."""

from contextlib import suppress
from importlib import import_module

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message

# HTML, Chinese, and an undeclared legacy charset: each loads a library on first use.
_MESSAGES = (
    b"Subject: a\nContent-Type: text/html; charset=utf-8\n\n"
    + '<p style="color:red"><a href="http://example.com/">é</a>你好世界'.encode(),
    b"Subject: a\n\n" + "Добрый день, это письмо без кодировки".encode("cp1251"),
)


def warm_up() -> None:
    import_module("spamnb.scoring.loaded_column")
    for raw in _MESSAGES:
        # Should a library be broken, the requests that need it will say so.
        with suppress(Exception):
            tokenize(Message(raw))
