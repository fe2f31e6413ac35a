from collections.abc import Iterator
from inspect import cleandoc

import click

from spamnb import __version__
from spamnb.cli.terminal import say

_CLOSING_SECTIONS = {
    "ENVIRONMENT": {
        "SPAMNB_MODEL": "The model's folder, unless --model is given.",
        "XDG_DATA_HOME": "Failing both, the model is its folder spamnb. Default: ~/.local/share.",
        "SPAMNB_LOCK_WAIT": "Seconds to wait for another writer of the model.",
        "SPAMNB_DEBUG": "If set, an error also prints its traceback.",
        "NO_COLOR": "If set, a terminal gets no colour.",
    },
    "EXIT STATUS": {
        "0": "Success.",
        "1, 2": "Ham and unsure, under classify --exit-code.",
        "64 to 78": "An error, as in sysexits.h. Every failure of filter is 75.",
    },
}
_ESCAPES = str.maketrans(
    {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha", '"': r"\(dq"}
)


@click.command(
    "man",
    epilog="""\b
Examples:
  spamnb man | man -l -
  spamnb man > ~/.local/share/man/man1/spamnb.1""",
)
@click.pass_context
def command(context: click.Context) -> None:
    """Print the manual page, made from this help."""
    say("\n".join(_page(context.find_root())))


def _page(root: click.Context) -> Iterator[str]:
    group = root.command
    assert isinstance(group, click.Group)
    yield f'.TH SPAMNB 1 "" "spamnb {__version__}" "User Commands"\n.nh\n.ad l'
    yield f".SH NAME\nspamnb \\- {_text(group.get_short_help_str().rstrip('.'))}"
    yield ".SH SYNOPSIS"
    yield from _described(root)
    yield ".SH COMMANDS"
    for name in group.list_commands(root):
        if found := group.get_command(root, name):
            yield f".SS {name}"
            yield from _described(click.Context(found, root, name))
    for title, entries in _CLOSING_SECTIONS.items():
        yield f".SH {title}"
        yield from (_entry(*entry) for entry in entries.items())
    yield f".SH SEE ALSO\n{_text('spamnb-bogofilter --help')}"


def _described(context: click.Context) -> Iterator[str]:
    described = context.command
    usage = " ".join(described.collect_usage_pieces(context))
    yield f"\\fB{context.command_path}\\fR {_text(usage)}"
    yield from _paragraphs(described.help)
    for parameter in described.params:
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(context)):
            yield _entry(*record)
    yield from _paragraphs(described.epilog)


def _paragraphs(text: str | None) -> Iterator[str]:
    for paragraph in filter(None, cleandoc(text or "").split("\n\n")):
        if paragraph.startswith("\b\n"):  # click's mark for lines to keep as they are
            yield "\n".join([".PP", ".nf", *map(_text, paragraph.splitlines()[1:]), ".fi"])
        else:
            yield f".PP\n{_text(' '.join(paragraph.split()))}"


def _entry(term: str, meaning: str) -> str:
    return f".TP\n\\fB{_text(term)}\\fR\n{_text(' '.join(meaning.split()))}"


def _text(line: str) -> str:
    """Escaped, so that roff takes none of it as a request."""
    return "\\&" * line.startswith(".") + line.translate(_ESCAPES)
