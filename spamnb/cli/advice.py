"""What a model's counts say that its user should do."""

_PLENTY = 100
_STARVED_RATIO = 20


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
