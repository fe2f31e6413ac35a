"""Comments and quoted strings, which may stand between the words of a structured field."""

import re

_FLAT = r'"[^"\\]*+"|\([^()\\]*+\)'  # with no nesting or escape, as nearly all are
_PIECE = r'(?s)\\.|[()"]|[^\\()"]+'


def without_comments(value: str, *, keep_quoted: bool = True) -> str:
    """Each (comment), nested or not, becomes a space. So does each "string", unless it is kept."""
    if "(" not in value and (keep_quoted or '"' not in value):
        return value
    if not keep_quoted and not re.search(r'["(\\]', flat := re.sub(_FLAT, " ", value)):
        return flat
    kept, depth, is_quoted = [], 0, False
    for piece in re.findall(_PIECE, value):
        if piece == '"' and not depth:
            is_quoted = not is_quoted
            kept.append(piece if keep_quoted else " ")
        elif is_quoted:
            kept.append(piece if keep_quoted else "")
        elif piece == "(":
            depth += 1
            kept.append(" ")
        elif not depth:
            kept.append(piece)
        elif piece == ")":
            depth -= 1
    return "".join(kept)
