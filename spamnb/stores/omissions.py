"""What a run passed over, and why."""

from collections import Counter
from collections.abc import Sequence

from spamnb.errors import BadInputError, MissingInputError, SpamnbError
from spamnb.stores.store import Skipped


class Omissions:
    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self.refused: list[tuple[str, str]] = []
        """The source and the reason, for what the user should hear of by name."""

    def add(self, source: str, item: Skipped) -> None:
        self.skipped["refused" if item.refused else item.reason] += 1
        if item.refused:
            self.refused.append((source, item.reason))

    def summary(self) -> str:
        return ", ".join(f"{count} {reason}" for reason, count in self.skipped.most_common())

    def as_error(self, paths: Sequence[str]) -> SpamnbError:
        """For a run that found no mail at all."""
        if self.refused:
            return BadInputError("{}: {}".format(*self.refused[0]))
        skipped = f" (skipped: {self.summary()})" if self.skipped else ""
        remedy = "check the path"
        if "not mail" in self.skipped:
            remedy += ", and to train on plain texts add --text"
        return MissingInputError(f"there is no mail in {', '.join(paths[:3])}{skipped}; {remedy}")
