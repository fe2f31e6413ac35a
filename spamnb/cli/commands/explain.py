from math import fsum

import click

from spamnb.cli import options
from spamnb.cli.classifying import json_line
from spamnb.cli.inputs import only_message
from spamnb.cli.terminal import coloured, counted, printable, say
from spamnb.scoring.explanation import explain
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer


@click.command(
    "explain",
    epilog="""\b
Examples:
  spamnb explain mail.eml
  spamnb explain --top 30 Inbox.mbox:12""",
)
@click.argument("path", required=False, type=options.PATH)
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=10,
    metavar="N",
    help="Tokens to show each way. Default: 10.",
)
@options.as_json
@options.model
def command(path: str | None, top: int, as_json: bool, model: str | None) -> None:
    """Show which tokens pushed a verdict each way.

    Their contributions, the rest and the constant add up to the log-odds.
    """
    scorer = Scorer.open(model_folder(model))
    explanation = explain(scorer, only_message(path))
    verdict, (towards, against) = explanation.verdict, explanation.strongest(top)
    shown = towards + against
    rest = verdict.log_odds - explanation.constant - fsum(share for _, share in shown)
    if as_json:
        tokens = [{"token": token, "contribution": share} for token, share in shown]
        parts = {"tokens": tokens, "rest": rest, "constant": explanation.constant}
        say(json_line(verdict, source=path or "-", from_passage=explanation.from_passage, **parts))
        return
    say(
        f"{coloured(verdict.label, verdict.label)}: log-odds {verdict.log_odds:+.2f}, threshold {scorer.threshold:+.2f}"
    )
    if explanation.from_passage:
        say("Only one end of this long text counts, as the rest may be padding.")
    for side, items in (("spam", towards), ("ham", against)):
        say(f"\nTowards {side}")
        for token, share in items:
            say(f"{coloured(f'{share:+10.3f}', side)}  {printable(token)}")
    say(
        f"\n{rest:+10.3f}  the rest: {counted(len(explanation.contributions) - len(shown), 'token')}"
    )
    say(f"{explanation.constant:+10.3f}  constant")
    say(f"{verdict.log_odds:+10.3f}  log-odds")
