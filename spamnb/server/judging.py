"""A verdict for either protocol, whatever goes wrong."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spamnb.scoring.delivery import judge
from spamnb.scoring.explanation import explain
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import Verdict
from spamnb.server.models import Models

_THRESHOLD_WITHOUT_MODEL = 5.0  # spamd's usual one


class Judgement(NamedTuple):
    verdict: Verdict
    threshold: float = _THRESHOLD_WITHOUT_MODEL
    evidence: Sequence[tuple[str, float]] = ()
    """Tokens, and what each added to the log-odds."""


def judged(
    raw: bytes,
    models: Models,
    user_folder: str | None,
    log_fault: Callable[[str], None],
    tokens_each_way: int = 0,
) -> Judgement:
    threshold = _THRESHOLD_WITHOUT_MODEL
    evidence: list[tuple[str, float]] = []

    def decide() -> Verdict:
        nonlocal threshold
        scorer = models.scorer(user_folder)
        threshold = scorer.threshold
        if not tokens_each_way:
            return scorer.score(raw)
        explanation = explain(scorer if isinstance(scorer, Scorer) else scorer.leader, raw)
        for side in explanation.strongest(tokens_each_way):
            evidence.extend(side)
        return explanation.verdict if isinstance(scorer, Scorer) else scorer.score(raw)

    verdict = judge(decide, log_fault)
    return Judgement(verdict, threshold, evidence)
