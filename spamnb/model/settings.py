"""The options that are kept with a model, so that every way in gives the same verdict."""

import math
import re
from typing import Any, NamedTuple

from spamnb.errors import UsageError

DEFAULT_METHOD = "weighted"
TEXTBOOK_METHODS = ("bernoulli", "multinomial", "tfidf", "complement")
MEASURED_METHODS = ("gaussian", "kernel", "categorical")
METHODS = (DEFAULT_METHOD, *TEXTBOOK_METHODS, *MEASURED_METHODS)

# Odds of about 12 to 1, since losing ham costs more than missing spam.
CALIBRATED_THRESHOLD = 2.5
# These two weigh a token at well under 1, which Laplace's 1 would swamp.
_ALPHAS = {DEFAULT_METHOD: 0.1, "tfidf": 0.01}


class Settings(NamedTuple):
    """None stands for the method's own default, or for no limit."""

    method: str = DEFAULT_METHOD
    alpha: float | None = None
    prior: str | float = "data"
    threshold: float | None = None
    unsure_above: float | None = None
    calibrate: bool = False
    min_messages: int = 10
    wait_days: float = 7.0
    classes: tuple[str, ...] = ()
    min_count: int = 1
    max_vocabulary: int | None = None
    vocabulary: tuple[str, ...] | None = None

    @property
    def calibrated(self) -> bool:
        return self.calibrate or self.method == DEFAULT_METHOD

    @property
    def smoothing(self) -> float:
        return _ALPHAS.get(self.method, 1.0) if self.alpha is None else self.alpha

    @property
    def spam_above(self) -> float:
        if self.threshold is not None:
            return self.threshold
        return CALIBRATED_THRESHOLD if self.calibrated else 0.0

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """Raises UsageError for values that cannot work."""
        if unknown := changes.keys() - self._fields:
            raise UsageError(f"there is no setting named {min(unknown)}; check its spelling")
        if changes.get("method", self.method) != self.method:
            # These belong to one method's scale, and would be wrong on another's.
            changes = {"alpha": None, "threshold": None, "unsure_above": None, **changes}
        frozen: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in changes.items()
        }
        new = self._replace(**frozen)
        for holds, remedy in new._conditions():
            if not holds:
                raise UsageError(remedy)
        return new

    def _conditions(self) -> list[tuple[bool, str]]:
        prior, unsure = self.prior, self.unsure_above
        counts = (self.min_messages, self.min_count, self.max_vocabulary or 1)
        return [
            (all(type(count) is int for count in counts), "counts must be whole numbers"),
            (self.method in METHODS, f"--method must be one of {', '.join(METHODS)}"),
            (0 < self.smoothing < math.inf, "--alpha must be a number above 0"),
            (
                prior in ("data", "uniform") if isinstance(prior, str) else 0 < prior < 1,
                "--prior must be data, uniform or a number between 0 and 1",
            ),
            (math.isfinite(self.spam_above), "--threshold must be a finite number"),
            (
                unsure is None or -math.inf < unsure < self.spam_above,
                f"--unsure-above must lie below the threshold, {self.spam_above:g}",
            ),
            (self.min_messages >= 1, "--min-messages must be at least 1"),
            (0 <= self.wait_days < math.inf, "--wait-days must be 0 or more"),
            (self.min_count >= 1, "--min-count must be at least 1"),
            (
                self.max_vocabulary is None or self.max_vocabulary >= 1,
                "--max-vocabulary must be at least 1",
            ),
            (
                all(map(is_class_name, self.classes)),
                "--class takes a name of ASCII letters, digits, - and _, other than unsure",
            ),
        ]


def is_class_name(name: str) -> bool:
    """A class's name goes into a header and into recipes, so it is one plain word."""
    return bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name)) and name.lower() != "unsure"
