"""The options that are kept with a model, so that every way in gives the same verdict."""

import math
import re
from typing import Any, NamedTuple

from spamnb.errors import UsageError
from spamnb.features.words import as_token
from spamnb.stores import names
from spamnb.training.methods import DEFAULT_METHOD, METHODS, Method

# Odds of about 12 to 1, since losing ham costs more than missing spam.
CALIBRATED_THRESHOLD = 2.5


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
    skip: tuple[str, ...] = ()
    """Names of folders to leave out."""

    @property
    def traits(self) -> Method:
        return METHODS[self.method]

    @property
    def calibrated(self) -> bool:
        return self.calibrate or self.traits.always_calibrated

    @property
    def smoothing(self) -> float:
        return self.traits.alpha if self.alpha is None else self.alpha

    @property
    def spam_above(self) -> float:
        if self.threshold is not None:
            return self.threshold
        return CALIBRATED_THRESHOLD if self.calibrated else 0.0

    def unusual(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        return {
            name: value
            for name, value in self._asdict().items()
            if value != self._field_defaults[name]
        }

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """Raises UsageError for values that cannot work."""
        if unknown := changes.keys() - self._fields:
            raise UsageError(f"there is no setting named {min(unknown)}; check its spelling")
        given = {name: _canonical(name, value) for name, value in changes.items()}
        new = self._replace(**given)
        if new.method not in METHODS:
            raise UsageError(f"--method must be one of {', '.join(METHODS)}")
        # These belong to one scale of scores, and would be wrong on another.
        outdated = ["alpha"] if new.method != self.method else []
        if outdated or new.calibrated != self.calibrated:
            outdated += ["threshold", "unsure_above"]
        reset: dict[str, Any] = dict.fromkeys(outdated)
        new = new._replace(**(reset | given))
        for holds, remedy in new._conditions():
            if not holds:
                raise UsageError(remedy)
        return new

    def _conditions(self) -> list[tuple[bool, str]]:
        prior, unsure = self.prior, self.unsure_above
        counts = (self.min_messages, self.min_count, self.max_vocabulary or 1)
        return [
            (all(type(count) is int for count in counts), "counts must be whole numbers"),
            (1e-100 <= self.smoothing <= 1e9, "--alpha must be above 0, and at most 1e9"),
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
            (
                len({name.lower() for name in self.classes}) == len(self.classes),
                "--class names differ only in letter case; spell each as it was first given",
            ),
            (
                names.JUNK not in map(names.role, self.classes),
                "--class cannot name a junk folder, whose mail is spam",
            ),
            (self.vocabulary != (), "--vocabulary has no words; put one token on each line"),
        ]


def _canonical(name: str, value: Any) -> Any:
    if name not in ("classes", "vocabulary", "skip") or value is None:
        return value
    listed = [value] if isinstance(value, str) else value
    return tuple(sorted(set(map(as_token, listed) if name == "vocabulary" else listed)))


def is_class_name(name: str) -> bool:
    """A class's name goes into a header and into recipes, so it is one plain word."""
    return bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name)) and name.lower() != "unsure"
