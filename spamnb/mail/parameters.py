"""The value and parameters of a Content-Type or Content-Disposition field."""

import re
from collections.abc import Mapping
from functools import lru_cache

from spamnb.mail.charset import to_text
from spamnb.mail.syntax import without_comments

# name="a \"b\"; c"  or  name=a
_PARAMETER = re.compile(r'(?<![^\s;])([^\s=;]++)\s*+=\s*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;]*+))')
# name*, name*0 or name*0*, where a last star marks percent-encoding (RFC 2231)
_SECTION = r"([^*]++)\*(\d{1,4})?(\*?)"
_LONGEST_CACHED = 80
_JOINED = ("boundary", "charset", "name", "filename")


def parse_parameters(field: str) -> tuple[str, Mapping[str, str]]:
    """Of `Text / HTML (x); Charset="a"`, it gives `text/html` and `{"charset": "a"}`."""
    return _cached_parse(field) if len(field) <= _LONGEST_CACHED else _parse(field)


def _parse(field: str) -> tuple[str, Mapping[str, str]]:
    field = without_comments(field)
    words = field.partition(";")[0].lower().replace('"', "").split("/", 1)
    value = "/".join([word.strip().partition(" ")[0] for word in words])
    parameters: dict[str, str] = {}
    for name, quoted, bare in _PARAMETER.findall(field):
        text = re.sub(r"\\(.)", r"\1", quoted) if "\\" in quoted else quoted or bare.strip()
        parameters.setdefault(name.lower(), text)
    if "*" in field:
        parameters |= _joined_sections(parameters)
    return value, parameters


_cached_parse = lru_cache(maxsize=256)(_parse)


def _joined_sections(parameters: dict[str, str]) -> dict[str, str]:
    from urllib.parse import unquote_to_bytes

    sections = [
        (found[1], int(found[2] or 0), name.endswith("*"), text)
        for name, text in parameters.items()
        if (found := re.fullmatch(_SECTION, name)) and found[1] in _JOINED
    ]
    joined: dict[str, bytes] = {}
    charsets: dict[str, str] = {}
    for name, number, is_encoded, text in sorted(sections):
        if is_encoded and number == 0 and text.count("'") >= 2:
            charsets[name], _language, text = text.split("'", 2)
        data = text.encode(errors="replace")
        joined[name] = joined.get(name, b"") + (unquote_to_bytes(data) if is_encoded else data)
    return {
        name: to_text(data, charsets.get(name, "").lower() or "utf-8")
        for name, data in joined.items()
    }
