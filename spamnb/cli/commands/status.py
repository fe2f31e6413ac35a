import json
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.advice import training_advice
from spamnb.cli.terminal import by_class, counted, printable, say
from spamnb.scoring.folder import model_folder
from spamnb.training.status import status


@click.command(
    "status",
    epilog="""\b
Example:
  spamnb status --json""",
)
@options.as_json
@options.model
def command(as_json: bool, model: str | None) -> None:
    """Show what the model holds and how well it should do."""
    facts = status(model_folder(model))
    advice = training_advice(facts["messages"], facts["min_messages"])
    if as_json:
        say(json.dumps(facts | {"advice": advice}))
        return
    band = "" if facts["unsure_above"] is None else f", unsure above {facts['unsure_above']:+g}"
    calibrated = ", calibrated" if facts["calibrated"] else ""
    sizes, errors = facts["bytes"], facts["expected_errors"]
    rows = {
        "model": f"{printable(facts['path'])} (format {facts['format']}, tokenizer {facts['tokenizer']})",
        "method": f"{facts['method']}, alpha {facts['alpha']:g}, prior {facts['prior']}{calibrated}",
        "verdict": f"spam above log-odds {facts['threshold']:+g}{band}",
        "messages": f"{by_class(facts['messages'])} ({counted(facts['corrections'], 'correction')})",
        "tokens": ", ".join([str(facts["vocabulary"]), *_vocabulary_limits(facts)]),
        "age": f"fitted {_duration(facts['age_seconds'])} ago",
        "size": f"tables {sizes['tables'] / 1e6:.1f} MB, ledger {sizes['ledger'] / 1e6:.1f} MB",
        "expected": f"{errors['ham_lost']:.2%} of ham lost, {errors['spam_missed']:.2%} of spam missed"
        if errors
        else "not known yet",
    }
    for name, value in [*rows.items(), *(("note", line) for line in advice)]:
        say(f"{name:<9} {value}")


def _vocabulary_limits(facts: dict[str, Any]) -> list[str]:
    limits = {
        f"each in {facts['min_count']} messages or more": facts["min_count"] > 1,
        f"at most {facts['max_vocabulary']}": facts["max_vocabulary"],
        f"from a list of {facts['word_list']}": facts["word_list"],
    }
    return [text for text, applies in limits.items() if applies]


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return counted(int(seconds), "second")
