import os
from collections.abc import Callable
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.classifying import json_line
from spamnb.cli.commands.explain import print_explanation
from spamnb.cli.inputs import warn_of
from spamnb.cli.keys import single_keys
from spamnb.cli.terminal import coloured, flush, printable, say, warn
from spamnb.errors import UsageError
from spamnb.parallel.workers import Workers
from spamnb.scoring.explanation import explain
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.sorting.doubts import Doubt
from spamnb.sorting.review import Review

_LABELS = {"s": SPAM, "h": HAM}
_WHY, _NEXT, _SPACE, _QUIT = "w", "n", " ", "q"
_QUESTION = "s: spam   h: ham   w: why   n: next   q: quit"
_TOKENS_SHOWN = 8


@click.command(
    "review",
    epilog="""\b
Examples:
  spamnb review ~/Maildir
  spamnb review imaps://me@mail.example --password-command 'pass mail'
  spamnb review --json --days 60 ~/Maildir""",
)
@options.sources
@click.option(
    "--days",
    type=click.IntRange(min=0),
    default=14,
    metavar="N",
    help="How far back mail counts as recent. Default: 14.",
)
@options.jobs
@options.as_json
@options.model
def command(days: int, jobs: int | None, as_json: bool, model: str | None, **given: Any) -> None:
    """List junked, borderline and set-aside mail, the most doubtful first.

    CORPUS is an account, or whatever else `train` takes. On a terminal, one key then says spam or
    ham, which learns the message and, in a Maildir or over IMAP, moves it.
    """
    folder, sources = model_folder(model), options.take_sources(given)
    if not sources.paths:
        raise UsageError("no mail was given; name the account, as you do for `spamnb train`")
    review = Review(folder, sources, given["classes"], given["skip"], days)
    doubts = review.doubts(Workers(jobs))
    warn_of(review.omissions)
    for doubt in doubts:
        say(_as_json(doubt) if as_json else _as_line(doubt))
    if as_json:
        return
    if not doubts:
        say("Nothing needs a second look.")
    elif os.isatty(0) and os.isatty(1):
        with single_keys() as read_key:
            for number, doubt in enumerate(doubts, 1):
                say(f"\n{number} of {len(doubts)}, in {printable(doubt.folder.name)}")
                say(_as_line(doubt))
                if not _ask(review, doubt, read_key, folder):
                    break


def _as_line(doubt: Doubt) -> str:
    verdict, (date, sender, subject) = doubt.scored.verdict, doubt.scored.heading
    score = coloured(f"{verdict.log_odds:+7.2f}", verdict.label)
    return f"{doubt.kind:<10}  {doubt.label:<4} {score}  {date:<16}  {sender}  {subject}"


def _as_json(doubt: Doubt) -> str:
    about = {"kind": doubt.kind, "label": doubt.label, "source": doubt.source}
    return json_line(doubt.scored.verdict, **about, **doubt.scored.heading._asdict())


def _ask(review: Review, doubt: Doubt, read_key: Callable[[str], str | None], model: str) -> bool:
    """Whether to go on to the next."""
    while True:
        say(_QUESTION)
        flush()
        key = read_key("".join((*_LABELS, _WHY, _NEXT, _SPACE, _QUIT)))
        if key is None or key == _QUIT:
            return False
        if key in (_NEXT, _SPACE):
            return True
        raw = review.raw(doubt)
        if raw is None:
            warn("that message has been moved or deleted meanwhile")
            return True
        if key == _WHY:
            print_explanation(explain(Scorer.open(model), raw), _TOKENS_SHOWN)
            continue
        label = _LABELS[key]
        moved = review.correct(doubt, raw, label)
        where = "Junk" if label == SPAM else "the Inbox"
        say(f"Learned as {label}" + (f", and moved to {where}." if moved else "."))
        return True
