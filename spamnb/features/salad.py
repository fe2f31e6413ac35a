"""Word salad: hundreds of ordinary words with no punctuation, added to outvote a spam's own."""

import re

LEAST_WORDS = 300
_LEAST_CHARACTERS = 4 * LEAST_WORDS
_KEPT_AT_EACH_END = 5  # the real text may run into it
_IN_RUN = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789' \t\n\v\f\r-"
_MARK_RUNS, _LEAST_RUN = bytes.maketrans(_IN_RUN, b"a" * len(_IN_RUN)), b"a" * _LEAST_CHARACTERS


def without_salad(text: str) -> str | None:
    """None if there is no salad, or nothing else."""
    data = text.encode(errors="replace")
    # The search for runs is slow, and this rules out nearly all mail.
    if _LEAST_RUN not in data.translate(_MARK_RUNS):
        return None
    pieces = re.split(rb"(?<![%b])([%b]{%d,})" % (_IN_RUN, _IN_RUN, _LEAST_CHARACTERS), data)
    cut = 0
    for place in range(1, len(pieces), 2):
        if len(words := pieces[place].split()) >= LEAST_WORDS:
            del words[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END]
            pieces[place], cut = b" ".join(words), cut + 1
    rest = b"".join(pieces)
    return rest.decode() if cut and len(rest.split()) > (2 * cut + 1) * _KEPT_AT_EACH_END else None
