"""One evaluation, from a dataset to all its figures."""

from typing import Any, NamedTuple

from spamnb.evaluation.comparison import Curves, alpha_sweep, learning_curve
from spamnb.evaluation.conclusion import conclusion, recommended
from spamnb.evaluation.dataset import Dataset
from spamnb.evaluation.splits import Design
from spamnb.evaluation.summary import Summary, summarise
from spamnb.evaluation.trials import Scored, pooled_scores, set_aside
from spamnb.parallel.workers import Workers
from spamnb.training.methods import METHODS
from spamnb.training.settings import Settings


class Evaluation(NamedTuple):
    data: Dataset
    design: Design
    settings: Settings
    scored: Scored
    summary: Summary
    notes: list[str]
    methods: list[Summary]
    """Every method's summary, if they were compared."""
    alpha_sweep: Curves | None
    learning_curve: Curves | None

    def as_json(self) -> dict[str, Any]:
        compared = {
            "methods": {summary.method: summary for summary in self.methods},
            "alpha_sweep": self.alpha_sweep,
            "learning_curve": self.learning_curve,
        }
        fields: dict[str, Any] = _plain(
            {
                "conclusion": " ".join(conclusion(self.summary)),
                "recommended_threshold": recommended(self.summary).threshold,
                "order": self.design.order,
                "splits": len(self.design.splits),
                "messages": self.data.class_sizes(),
                **self.summary._asdict(),
                "notes": self.notes,
                **{name: value for name, value in compared.items() if value},
            }
        )
        return fields


def evaluate(
    data: Dataset,
    design: Design,
    settings: Settings,
    workers: Workers = Workers(),
    *,
    mistakes: int = 5,
    compare: bool = False,
    curve: bool = False,
) -> Evaluation:
    """`compare` adds every method and the alpha sweep, and `curve` the learning curve."""
    methods = tuple(METHODS) if compare else (settings.method,)
    variants = [settings.changed({"method": method}) for method in methods]
    scores = pooled_scores(data, design.splits, variants, workers)
    summaries = [
        summarise(data, scored, variant, mistakes, set_aside(data, variant))
        for scored, variant in zip(scores, variants, strict=True)
    ]
    chosen, notes = methods.index(settings.method), list(design.notes)
    enough = all(data.holds_both(rows) for rows in design.holdout)
    if (compare or curve) and not enough:
        notes.append("there is too little mail for an alpha sweep or a learning curve")
    return Evaluation(
        data,
        design,
        settings,
        scores[chosen],
        summaries[chosen],
        notes,
        summaries if compare else [],
        alpha_sweep(data, design.holdout, settings, workers) if compare and enough else None,
        learning_curve(data, design.holdout, settings, workers) if curve and enough else None,
    )


def _plain(value: Any) -> Any:
    """Named tuples as dictionaries, since JSON would write them as lists."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
