"""What `train` says it did, and what needs the user's attention."""

import shlex
from collections.abc import Iterable, Sequence

from spamnb.cli.advice import training_advice
from spamnb.cli.inputs import warn_of
from spamnb.cli.terminal import by_class, counted, printable, say, warn
from spamnb.ledger import rule
from spamnb.training.settings import Settings
from spamnb.training.trainer import Training

_MOST_NAMED = 20


def print_summary(
    training: Training, folder: str, paths: Sequence[str], changed: Iterable[str]
) -> None:
    """`changed` names the settings that the user gave."""
    outcome, states, facts = training.outcome, training.states, training.facts
    if paths:
        new = outcome.learned.total()
        classes = f" ({by_class(dict(sorted(outcome.learned.items())))})" if new else ""
        known = states[rule.LEARNED] - new - outcome.relabelled
        say(f"Learned {counted(new, 'message')}{classes}; {known} already known.")
    omissions = training.omissions
    if states[rule.UNREAD]:
        omissions.skipped["unread"] += states[rule.UNREAD]
    for count, what in (
        (outcome.relabelled, "moved to another label"),
        (states[rule.WAITING], "waiting where spamnb filed them, in case you move them"),
        (states[rule.TAGGED], "left out, as spamnb tagged them spam and they were never in Junk"),
        (states[rule.UNLABELLED], "unlabelled"),
        (states[rule.FORGOTTEN] + states[rule.PRUNED], "left out, as forgotten or pruned"),
        (len(training.conflicts), "left out, as they lie under two labels"),
        (omissions.skipped.total(), f"skipped: {printable(omissions.summary())}"),
    ):
        if count:
            say(f"{count} {what}.")
    if facts.set_aside:
        account = printable(shlex.quote(paths[0])) if len(paths) == 1 else "ACCOUNT"
        say(
            f"{facts.set_aside} set aside, as the rest of the mail contradicts their labels; "
            f"`spamnb review {account}` lists them."
        )
    if confirmed := [_described(training.settings, name) for name in changed]:
        say(f"Kept with the model: {printable('; '.join(confirmed))}.")
    messages = dict(zip(facts.classes, facts.messages, strict=True))
    say(f"The model in {printable(folder)} holds {by_class(messages)}.")


def print_warnings(training: Training, urgent_only: bool) -> None:
    warn_of(training.omissions)
    _warn_of_each(
        "left out a message that lies under two labels; remove the wrong copy", training.conflicts
    )
    _warn_of_each(
        "kept your `learn` of a message that was also moved or marked, as it cannot tell which came last; "
        "run `spamnb learn` again if the other was right",
        training.unknown_order,
    )
    _warn_of_each(
        "a folder that used to be read has vanished; its mail stays learned, but check where new "
        "mail goes",
        [[address] for address in training.vanished],
    )
    _warn_of_each(
        "a folder that is taken as ham seems to be mostly spam; if so, leave it out with "
        "--skip NAME or name it with --spam (`spamnb review` lists the doubts)",
        [[address] for address in training.mostly_spam],
    )
    if training.unstamped:
        warn(
            f"the newest {training.unstamped} messages carry no X-Spamnb header, though earlier "
            "mail did; check that delivery still runs `spamnb filter`"
        )
    facts = training.facts
    messages = dict(zip(facts.classes, facts.messages, strict=True))
    for line in training_advice(messages, facts.min_messages, urgent_only):
        warn(line)


def _warn_of_each(problem: str, cases: Sequence[Sequence[str]]) -> None:
    for sources in cases[:_MOST_NAMED]:
        warn(f"{problem}: {', '.join(sources)}")
    if len(cases) > _MOST_NAMED:
        warn(f"and {len(cases) - _MOST_NAMED} more like that")


def _described(settings: Settings, name: str) -> str:
    value = getattr(settings, name)
    if name == "threshold":
        return f"threshold {settings.spam_above:+g}, above which mail is spam"
    if name == "vocabulary" and value:
        value = counted(len(value), "token")
    elif isinstance(value, tuple):
        value = ", ".join(value) or None
    elif isinstance(value, bool):
        value = "on" if value else None
    elif isinstance(value, float):
        value = f"{value:g}"
    return f"{name.replace('_', '-')} {'off' if value is None else value}"
