"""What a model's counts say that its user should do."""

from typing import Any

_PLENTY = 100
_STARVED_RATIO = 20
# Above these shares, something is worth doing.
_MUCH_HAM_LOST, _MUCH_SPAM_MISSED = 0.01, 0.1


def training_advice(messages: dict[str, int], minimum: int, urgent_only: bool = False) -> list[str]:
    """Urgent advice is for a model that cannot give verdicts yet."""
    advice = []
    for name, other in (("ham", "spam"), ("spam", "ham")):
        count, remedy = messages[name], f"`spamnb train --{name} PATH` adds more"
        if count < minimum:
            advice.append(
                f"too little mail: {name} is still needed ({count} of at least {minimum}), "
                f"so every verdict is unsure; {remedy}"
            )
        elif not urgent_only and count * _STARVED_RATIO < messages[other]:
            advice.append(f"{name} is starved: {count} against {messages[other]} {other}; {remedy}")
    if not advice and not urgent_only and min(messages["ham"], messages["spam"]) < _PLENTY:
        advice.append(
            f"this is little mail; verdicts get much better with {_PLENTY} or more of each class"
        )
    return advice


def expectation(errors: dict[str, Any], calibrated: bool) -> str:
    """What `status`'s expected errors mean, and what would help most."""
    (least_lost, most_lost), missed = errors["ham_lost_interval"], errors["spam_missed"]
    if least_lost > _MUCH_HAM_LOST / 2:
        remedy = "a higher `spamnb train --threshold`" if calibrated else "the default method"
        remedy += " would lose less ham"
    elif missed > _MUCH_SPAM_MISSED:
        remedy = "more spam to learn from would help most, so move what is missed to Junk"
    elif most_lost > _MUCH_HAM_LOST:
        remedy = "more ham to learn from, such as an archive, would make that surer"
    else:
        remedy = "regular training will keep it so"
    return (
        "learned messages were scored as if they were new; on mail like this, expect "
        f"about {missed:.0%} of spam to get through, and at worst 1 ham in {int(1 / most_lost)} "
        f"to be junked (the ranges are 95% sure); {remedy}"
    )
