"""A subject as its sender wrote it."""

import re

_VERDICTS = ("spam", "junk", "bulk", "phish", "mass mail")
_TAG = r"""(?ix)
    (?: [\[{] [^\]}]{0,25} (?:VERDICT) [^\]}]{0,40} [\]}]      # [Possible SPAM 7.1], {Spam?}
      | \( (?:VERDICT) \)                                      # (spam)
      | [*+]{2,20} [^*+]{0,15} (?:VERDICT) [^*+]{0,20} [*+]{2,}  # ***JUNK***
      | ^ \s* spam:
    ) \s*
""".replace("VERDICT", "|".join(_VERDICTS).replace(" ", "[ ]"))
_MAX_CHARACTERS = 1000


def untagged(subject: str) -> str:
    """Without the tags, such as [SPAM] or ***JUNK***, that other filters put in it."""
    return _untagged(subject[:_MAX_CHARACTERS]).strip()


def without_tags(field: bytes) -> bytes:
    """The same for a Subject field's bytes, of which all others stay."""
    start = field[:_MAX_CHARACTERS].decode("latin-1")
    return _untagged(start).encode("latin-1") + field[_MAX_CHARACTERS:]


def _untagged(text: str) -> str:
    is_suspect = any(map(text.lower().__contains__, _VERDICTS))
    return re.sub(_TAG, "", text) if is_suspect else text
