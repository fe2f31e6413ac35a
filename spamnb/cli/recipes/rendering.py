"""Fill in a recipe's templates, where `{{name|quoting}}` stands for a quoted value."""

import re
from collections.abc import Mapping
from importlib.resources import files

from spamnb.cli.recipes.quoting import QUOTINGS, refuse

TEMPLATES = {
    "procmail": ["procmail"],
    "maildrop": ["maildrop"],
    "cron": ["cron"],
    "systemd": ["systemd"],
    "dovecot": ["dovecot"],
    "postfix": ["postfix"],
    "exim": ["daemon", "exim"],
    "mutt": ["mutt"],
    "notmuch": ["notmuch"],
    "getmail": ["getmail"],
    "daemon": ["daemon"],
}


def render(program: str, values: Mapping[str, str]) -> str:
    folder = files("spamnb.cli.recipes") / "templates"
    return fill(
        "\n".join((folder / f"{name}.txt").read_text() for name in TEMPLATES[program]), values
    )


def fill(template: str, values: Mapping[str, str]) -> str:
    def quoted(field: re.Match[str]) -> str:
        text = refuse(values[field[1]], r"[\x00-\x1f\x7f]", "a line of configuration")
        return QUOTINGS[field[2]](text)

    return re.sub(r"\{\{(\w+)\|([\w-]+)\}\}", quoted, template)
