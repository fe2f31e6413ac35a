"""Put the procmail or maildrop recipe into the user's own file, above the rules that deliver."""

import os
import re
import shutil
from itertools import count
from typing import NamedTuple

from spamnb.cli.recipes.rendering import template
from spamnb.errors import UsageError
from spamnb.private_files import create_private, replacing


class _RuleFile(NamedTuple):
    path: str
    last_line: str
    """That of the recipe."""


_FILES = {
    "procmail": _RuleFile("~/.procmailrc", "}"),
    "maildrop": _RuleFile("~/.mailfilter", 'SHELL="$SPAMNB_SAVED_SHELL"'),
}
_FIRST_LINE = "# spamnb, for "
# Any other line may deliver mail or go on to the next line, so the recipe goes above it.
_SETTING = r"""(?x) \s*                                    # LOGFILE="$HOME/log"  # a comment
    (?! INCLUDERC | SWITCHRC | HOST | DELIVERED )          # these act at once in procmail
    (?: \w+ \s* = | logfile \s | import \s )
    (?: "[^"\\]*" | '[^'\\]*' | `[^`\\]*` | [^"'`\\\#;] )*
    (?: \# [^\\]* )?
"""


class Installed(NamedTuple):
    path: str
    line: int
    changed: bool
    replaced: bool
    """The file held a recipe of ours before."""
    backup: str | None


def install(agent: str, recipe: str) -> Installed:
    path = os.path.expanduser(_FILES[agent].path)
    exists = os.path.exists(path)
    old = _lines(path) if exists else []
    others = _without_recipes(old, agent, path)
    place = _first_rule(others)
    before, after = others[:place], others[place:]
    if before and before[-1].strip():
        before.append("")
    new = [*before, *recipe.strip("\n").split("\n"), "", *after]
    backup = _back_up(path) if exists and new != old else None
    if new != old:
        real = os.path.realpath(path)  # a link to it stays a link
        with replacing(real, like=real if exists else os.path.dirname(real)) as file:
            file.write(os.fsencode("".join(line + "\n" for line in new)))
    if agent == "maildrop":
        os.chmod(path, 0o600)  # it refuses a file that others can read
    return Installed(path, len(before) + 1, new != old, others != old, backup)


def _lines(path: str) -> list[str]:
    with open(path, "rb") as file:
        text = os.fsdecode(file.read())
    return text.removesuffix("\n").split("\n") if text else []


def _without_recipes(lines: list[str], agent: str, path: str) -> list[str]:
    """The user's own lines. Only lines that a recipe of ours may have are taken out."""
    ours = set(template(agent).split("\n"))
    kept: list[str] = []
    inside = just_ended = False
    for number, line in enumerate(lines, 1):
        inside = inside or (line.startswith(_FIRST_LINE) and line in ours)
        if inside and line not in ours and not re.match(r"SPAMNB\w*=", line):
            raise UsageError(
                f"line {number} of {path} is a change to spamnb's recipe; "
                "take the recipe out and run this again, or move it above your rules yourself"
            )
        if not inside and (line or not just_ended):
            kept.append(line)
        just_ended = inside and line == _FILES[agent].last_line
        inside = inside and not just_ended
    return kept


def _first_rule(lines: list[str]) -> int:
    """The index of the first line after the settings, or of the comment just above it."""
    comment_start = None
    for index, line in enumerate(lines):
        if line.lstrip().startswith("#") and not line.startswith("#!"):
            comment_start = index if comment_start is None else comment_start
        elif not line.strip() or line.startswith("#!") or re.fullmatch(_SETTING, line):
            comment_start = None
        else:
            return index if comment_start is None else comment_start
    return len(lines)


def _back_up(path: str) -> str:
    """An earlier backup stays."""
    names = (f"{path}.before-spamnb" + (f"-{n}" if n > 1 else "") for n in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    with open(path, "rb") as original, create_private(backup, like=path) as copy:
        shutil.copyfileobj(original, copy)
    return backup
