"""Bytes to text: the one place that knows about character sets."""

# Mail programs read these, and browsers, which w3lib follows, do not.
_MAIL_ONLY = ("utf-7", "iso-2022-kr", "hz-gb-2312")
# Programs write these when they do not know.
_NO_NAME = ("", "us-ascii", "ascii", "unknown-8bit")
_OFTEN_UTF_8 = {"utf-8", "iso-8859-1", "latin1", "windows-1252", *_NO_NAME}


def to_text(data: bytes, declared: str = "") -> str:
    """Decode by the BOM, else the declared name, else HTML's <meta>, else detection."""
    if declared in _NO_NAME:
        declared = "iso-2022-jp" if b"\x1b" in data and b"\x1b$" in data else ""
    if declared in _OFTEN_UTF_8 and is_utf8(data):  # most mail, which is spared the import
        return data.decode().removeprefix("\ufeff")
    if declared in _MAIL_ONLY:
        return data.decode(declared, "replace")
    from w3lib.encoding import html_to_unicode

    charset, text = html_to_unicode(f"text/plain; charset={declared}", data)
    # A name that browsers refuse would blank the whole text.
    return data.decode(errors="replace") if charset == "replacement" else text


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False
