"""What an evaluation comes to, in plain words, and which threshold to use."""

from math import sqrt

from spamnb.evaluation.metrics import Rate
from spamnb.evaluation.summary import Errors, Summary

# Losing one wanted message is as bad as letting this many spam through, as the default threshold has it.
_COST_OF_LOST_HAM = 12
# In standard deviations. A smaller gain may be this mail's luck.
_CONVINCING_GAIN = 2


def recommended(summary: Summary) -> Errors:
    """The listed threshold whose mistakes cost least, if it clearly beats the one in use."""
    undoubted = summary.undoubted
    in_use = Errors(summary.threshold, undoubted.ham_lost, undoubted.spam_missed)
    in_use_as_filed = Errors(summary.threshold, summary.ham_lost, summary.spam_missed)
    # Misfiled spam argues for a higher one, and hard ham that is wrongly doubted for a lower one.
    better = [
        each
        for each, as_filed in zip(undoubted.thresholds, summary.thresholds, strict=True)
        if _is_clearly_better(each, in_use) and _is_clearly_better(as_filed, in_use_as_filed)
    ]
    return min(better, key=_cost, default=in_use)


def conclusion(summary: Summary) -> list[str]:
    """A line each for the result, the threshold and (1-ROCA)%."""
    undoubted, best = summary.undoubted, recommended(summary)
    if best.threshold == summary.threshold:
        advice = "the one in use. No other did clearly better."
    else:
        advice = (
            f"which {_outcome(best.ham_lost, best.spam_missed)}. "
            f"Set it with `spamnb train --threshold {best.threshold:g}`."
        )
    return [
        f"On this mail, spamnb {_outcome(undoubted.ham_lost, undoubted.spam_missed)}. "
        f"On more mail of the same kind, it could lose up to {undoubted.ham_lost.high:.2f}%."
        f"{_doubts(summary)}",
        f"Recommended threshold: {best.threshold:+g}, {advice}",
        f"(1-ROCA)% is {undoubted.one_minus_roca_percent:.4f}: the chance, in percent, that a random "
        "wanted message scores higher than a random spam. 0 is perfect, and 50 is a coin toss.",
    ]


def _doubts(summary: Summary) -> str:
    undoubted = summary.undoubted
    if not undoubted.set_aside:
        return ""
    text = f" That leaves out {undoubted.set_aside} whose label the other mail contradicts"
    if junked := summary.ham_lost.messages - undoubted.ham_lost.messages:
        text += f', among them {junked} lost "ham" that is probably misfiled spam'
    return (
        f"{text}; after `spamnb train`, `spamnb review` lists such mail. "
        f"If every label is right, spamnb {_outcome(summary.ham_lost, summary.spam_missed)}."
    )


def _outcome(lost: Rate, missed: Rate) -> str:
    return (
        f"catches {100 - missed.percent:.1f}% of spam "
        f"({missed.total - missed.messages} of {missed.total}) "
        f"and loses {lost.percent:.2f}% of wanted mail ({lost.messages} of {lost.total})"
    )


def _cost(errors: Errors) -> int:
    return _COST_OF_LOST_HAM * errors.ham_lost.messages + errors.spam_missed.messages


def _is_clearly_better(other: Errors, in_use: Errors) -> bool:
    """The messages between the two thresholds are taken as Poisson counts, with one more ham."""
    ham = abs(other.ham_lost.messages - in_use.ham_lost.messages) + 1
    spam = abs(other.spam_missed.messages - in_use.spam_missed.messages)
    deviation = sqrt(_COST_OF_LOST_HAM**2 * ham + spam)
    return _cost(in_use) - _cost(other) > _CONVINCING_GAIN * deviation
