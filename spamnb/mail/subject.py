"""A subject as its sender wrote it."""

import re

_VERDICTS = ("spam", "junk", "bulk", "phish", "mass mail")
_TAG = (
    r"(?i)(?:[\[{{][^\]}}]{{0,25}}(?:{0})[^\]}}]{{0,40}}[\]}}]|\((?:{0})\)"
    r"|[*+]{{2,20}}[^*+]{{0,15}}(?:{0})[^*+]{{0,20}}[*+]{{2,}}|^\s*spam:)\s*"
).format("|".join(_VERDICTS))
_MAX_CHARACTERS = 1000


def untagged(subject: str) -> str:
    """Without the tags, such as [SPAM] or ***JUNK***, that other filters put in it."""
    subject = subject[:_MAX_CHARACTERS]
    if any(map(subject.lower().__contains__, _VERDICTS)):
        subject = re.sub(_TAG, "", subject)
    return subject.strip()
