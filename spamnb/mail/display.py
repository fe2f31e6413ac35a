"""Text as it looks on the screen, where that differs from how it is stored."""

import re

RIGHT_TO_LEFT_OVERRIDE = "\u202e"
_OPENERS, _CLOSERS = "\u202a\u202b\u202d\u202e\u2066\u2067\u2068", "\u202c\u2069"
_MAX_DEPTH = 125  # as in Unicode's bidirectional algorithm
_MAX_CONTROLS = 50_000
# Hebrew and Arabic are stored as they are read, under an override too.
_UNIT = r"(?s)[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]++|."
_MAX_REVERSED = 100_000  # characters; more than a reader gets through

_ARMOUR_START = "-----BEGIN PGP "
# Only what has the form of armour goes, so that prose between the two marks is still read.
_ARMOUR = r"""(?x)
    -----BEGIN\ PGP\ [A-Z0-9 ,/]{1,30}-----
    (?: [\s>]++ (?:Version|Comment|Hash|Charset):\ .{0,80} ){0,3}
    (?:
        (?: [\s>]++ [A-Za-z0-9+/]{40,}+=* )*+
        (?: [\s>]++ [A-Za-z0-9+/=]{1,40}+ ){0,2}      # the last line and the checksum
        [\s>-]*? -----END\ PGP\ [A-Z0-9 ,/]{1,30}-----
    )?
"""


def without_armour(text: str) -> str:
    """Without PGP's signatures, keys and ciphertext. Signed text stays."""
    return re.sub(_ARMOUR, " ", text) if _ARMOUR_START in text else text


def in_reading_order(text: str) -> str:
    """With what a right-to-left override shows backwards turned round."""
    # Each open level holds its opener, then pieces that keep their own order.
    levels = [[""]]
    reversed_left = _MAX_REVERSED

    def close_level() -> None:
        opener, *pieces = levels.pop()
        levels[-1].append("".join(pieces[::-1] if opener == RIGHT_TO_LEFT_OVERRIDE else pieces))

    for piece in re.split(f"([{_OPENERS}{_CLOSERS}\n])", text, maxsplit=_MAX_CONTROLS):
        if not piece:
            continue
        if piece == "\n":
            while len(levels) > 1:
                close_level()
            levels[0].append(piece)
        elif piece in _OPENERS:
            if len(levels) < _MAX_DEPTH:
                levels.append([piece])
        elif piece in _CLOSERS:
            if len(levels) > 1:
                close_level()
        elif levels[-1][0] == RIGHT_TO_LEFT_OVERRIDE:
            levels[-1] += re.findall(_UNIT, piece[:reversed_left])
            levels[-1].append(piece[reversed_left:])
            reversed_left = max(reversed_left - len(piece), 0)
        else:
            levels[-1].append(piece)
    while len(levels) > 1:
        close_level()
    return "".join(levels[0])
