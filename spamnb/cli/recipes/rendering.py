"""Fill in a recipe's templates.

`{{name|quoting}}` stands for a quoted value, or for a list of them with spaces between;
`{{name|lines}}` gives each a line. The lines from `{{if name}}` to `{{end}}` are kept if that value
is not empty, and `{{if not name}}` is the reverse. Conditions do not nest.
"""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files

from spamnb.cli.recipes.quoting import QUOTINGS, refuse

Values = Mapping[str, str | Sequence[str]]

_FIELD = r"\{\{(?P<name>\w+)\|(?P<quoting>[\w-]+)\}\}"
_CONDITION = r"""(?xms)
    ^ \{\{ if \  (?P<negated> not \ )? (?P<name> \w+ ) \}\} \n    # {{if not mbox}}
    (?P<lines> .*? )
    ^ \{\{ end \}\} \n
"""


def template(name: str) -> str:
    return (files("spamnb.cli.recipes") / "templates" / f"{name}.txt").read_text("utf-8")


def render(names: Sequence[str], values: Values) -> str:
    """These templates, one after another."""
    return fill("\n".join(map(template, names)), values)


def fill(text: str, values: Values) -> str:
    def kept(condition: re.Match[str]) -> str:
        holds = bool(values.get(condition["name"])) != bool(condition["negated"])
        return condition["lines"] if holds else ""

    def quoted(field: re.Match[str]) -> str:
        value, quoting = values[field["name"]], field["quoting"]
        words = [value] if isinstance(value, str) else value
        for word in words:
            refuse(word, r"[\x00-\x1f\x7f]", "a line of configuration")
        return "\n".join(words) if quoting == "lines" else " ".join(map(QUOTINGS[quoting], words))

    return re.sub(_FIELD, quoted, re.sub(_CONDITION, kept, text))
