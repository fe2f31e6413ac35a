from math import fsum

import click

from spamnb.cli import login, options, texts
from spamnb.cli.classifying import json_line
from spamnb.cli.terminal import coloured, counted, printable, say
from spamnb.features.meanings import kind_of, meaning_of
from spamnb.mail.heading import heading
from spamnb.mail.message import Message
from spamnb.scoring.explanation import Explanation, explain
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer
from spamnb.stores.imap.secret import Secret

_TOKEN_WIDTH = 28


@click.command(
    "explain",
    epilog="""\b
Examples:
  spamnb explain mail.eml
  spamnb explain --top 30 Inbox.mbox:12
  spamnb explain --text 'You have won a prize'""",
)
@click.argument("path", required=False, type=options.PATH)
@texts.bare_text
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=10,
    metavar="N",
    help="Tokens to show each way. Default: 10.",
)
@login.options
@options.as_json
@options.model
def command(
    path: str | None,
    text: str | None,
    top: int,
    as_json: bool,
    model: str | None,
    **secret: str | None,
) -> None:
    """Show what pushed a verdict each way.

    The evidence of all kinds and the constant add up to the log-odds. So do the tokens shown, the
    rest and the constant.
    """
    scorer = Scorer.open(model_folder(model))
    raw = texts.message_or_text(path, text, Secret(**secret))
    explanation, about = explain(scorer, raw), heading(Message(raw))
    verdict = explanation.verdict
    if as_json:
        parts = _as_json(explanation, top)
        say(json_line(verdict, source=path or "-", **about._asdict(), **parts))
        return
    label = coloured(verdict.label, verdict.label)
    say(f"{label}: log-odds {verdict.log_odds:+.2f}, threshold {scorer.threshold:+.2f}")
    for name, value in (("From", about.sender), ("Subject", about.subject)):
        if value:
            say(f"{name}: {value}")
    print_explanation(explanation, top)


def print_explanation(explanation: Explanation, top: int) -> None:
    if explanation.from_passage:
        say("Only one passage counts, as the rest of the text may be padding.")
    say("\nEvidence by kind: + is for spam, and - against")
    for kind, share in explanation.by_kind().items():
        say(f"  {kind:<8}{share:+9.3f}")
    for side, items in zip(("spam", "ham"), explanation.strongest(top), strict=True):
        say(f"\nTowards {side}")
        for token, share in items:
            described = printable(f"{token:<{_TOKEN_WIDTH}}  {meaning_of(token)}").rstrip()
            say(f"{coloured(f'{share:+10.3f}', side)}  {described}")
    rest = _unshown(explanation, top)
    say(f"\n{fsum(rest):+10.3f}  the rest: {counted(len(rest), 'token')}")
    say(f"{explanation.constant:+10.3f}  constant: the score before any token is read")
    say(f"{explanation.verdict.log_odds:+10.3f}  log-odds")


def _as_json(explanation: Explanation, top: int) -> dict[str, object]:
    towards, against = explanation.strongest(top)
    tokens = [
        {
            "token": token,
            "contribution": share,
            "kind": kind_of(token),
            "meaning": meaning_of(token),
        }
        for token, share in towards + against
    ]
    return {
        "from_passage": explanation.from_passage,
        "kinds": explanation.by_kind(),
        "tokens": tokens,
        "rest": fsum(_unshown(explanation, top)),
        "constant": explanation.constant,
    }


def _unshown(explanation: Explanation, top: int) -> list[float]:
    towards, against = explanation.strongest(top)
    every = explanation.contributions
    return [share for _, share in every[len(towards) : len(every) - len(against)]]
