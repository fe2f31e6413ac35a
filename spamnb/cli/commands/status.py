import json
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.advice import expectation, training_advice
from spamnb.cli.terminal import by_class, counted, printable, say
from spamnb.cli.user_listing import list_users
from spamnb.ledger.health import ledger_fault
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
@click.option(
    "--user-models", type=options.PATH, metavar="DIR", help="List the users' models in DIR instead."
)
def command(as_json: bool, model: str | None, user_models: str | None) -> None:
    """Show what the model holds and how well it should do."""
    if user_models is not None:
        list_users(user_models, model_folder(model), as_json)
        return
    folder = model_folder(model)
    facts, fault = status(folder), ledger_fault(folder)
    advice = training_advice(facts["messages"], facts["min_messages"])
    if as_json:
        say(json.dumps(facts | {"advice": advice, "ledger_damaged": fault is not None}))
    else:
        _describe(facts, advice)
    if fault:
        raise fault


def _describe(facts: dict[str, Any], advice: list[str]) -> None:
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
        "expected": _expected(errors) if errors else "not known yet",
    }
    if errors:
        rows["meaning"] = expectation(errors, facts["calibrated"])
    if facts["set_aside"]:
        rows["set aside"] = (
            f"{counted(facts['set_aside'], 'message')} whose label the other mail contradicts, "
            "neither learned nor tested; `spamnb review` lists them"
        )
    for name, value in [*rows.items(), *(("note", line) for line in advice)]:
        say(f"{name:<9} {value}")


def _expected(errors: dict[str, Any]) -> str:
    """As in "0 of 100 ham lost (0.0% to 3.6%), 9 of 60 spam missed (7.1% to 26.6%)"."""
    parts = []
    for name, fate in (("ham", "lost"), ("spam", "missed")):
        share, tested = errors[f"{name}_{fate}"], errors[f"{name}_tested"]
        low, high = errors[f"{name}_{fate}_interval"]
        form = ".2%" if high < 0.01 else ".1%"
        parts.append(
            f"{round(share * tested)} of {tested} {name} {fate} ({low:{form}} to {high:{form}})"
        )
    return ", ".join(parts)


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
