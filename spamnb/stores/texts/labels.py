"""How data sets write their labels."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

HAM, SPAM = "ham", "spam"

Spellings = Mapping[str, str]
"""The class that each `plain` cell stands for."""

FLAGS: Spellings = {"0": HAM, "1": SPAM, "false": HAM, "true": SPAM, "no": HAM, "yes": SPAM}
_FLAGS_FOR_HAM = {flag: HAM if label == SPAM else SPAM for flag, label in FLAGS.items()}
_HAM_WORDS = ("ham", "not spam", "non spam", "no spam", "nonspam", "legit", "legitimate")
_LONGEST_NAME = 40


def words(classes: Sequence[str] = ()) -> Spellings:
    return dict.fromkeys(_HAM_WORDS, HAM) | {plain(name): name for name in (SPAM, *classes)}


def flags_under(column_name: str) -> Spellings:
    """1 is spam, except in a column such as `is_ham`."""
    return _FLAGS_FOR_HAM if column_name.removeprefix("is").strip() in _HAM_WORDS else FLAGS


def plain(cell: str) -> str:
    """A label or a column's name in one spelling: " Not_Spam" is "not spam", and "1.0" is "1"."""
    return _plain(cell) if len(cell) <= _LONGEST_NAME else cell


@lru_cache(maxsize=256)
def _plain(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).casefold()
    try:
        return f"{float(text):g}"
    except ValueError:
        return " ".join(re.findall(r"[^\W_]+", text))
