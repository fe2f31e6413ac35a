"""A verdict for either protocol, whatever goes wrong."""

from collections.abc import Callable

from spamnb.scoring.delivery import judge
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import Verdict
from spamnb.server.models import Models

_THRESHOLD_WITHOUT_MODEL = 5.0  # spamd's usual one


def judged(
    models: Models,
    user_folder: str | None,
    score: Callable[[Scorer], Verdict],
    log_fault: Callable[[str], None],
) -> tuple[Verdict, float]:
    """What `score` makes of the user's scorer, and the threshold that this has."""
    threshold = _THRESHOLD_WITHOUT_MODEL

    def decide() -> Verdict:
        nonlocal threshold
        scorer = models.scorer(user_folder)
        threshold = scorer.threshold
        return score(scorer)

    return judge(decide, log_fault), threshold
