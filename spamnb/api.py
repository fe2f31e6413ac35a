"""The Python interface: the commands' work, with errors raised and nothing printed."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypedDict, Unpack

from spamnb.parallel.workers import Workers
from spamnb.scoring.explanation import Explanation, explain
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import Verdict
from spamnb.stores.sources import Sources
from spamnb.stores.texts.wrapping import as_message
from spamnb.training import corrections, trainer
from spamnb.training.examples import example_of
from spamnb.training.settings import Settings

if TYPE_CHECKING:
    from spamnb.training.vectors import Vectors

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]


class VocabularySettings(TypedDict, total=False):
    classes: Sequence[str]
    min_count: int
    max_vocabulary: int | None
    vocabulary: Sequence[str] | None


class TrainingSettings(VocabularySettings, total=False):
    method: str
    alpha: float | None
    prior: str | float
    threshold: float | None
    unsure_above: float | None
    calibrate: bool
    min_messages: int
    wait_days: float


class Model:
    """A model as it stood when it was opened, with what `learn` has added since."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._scorer = Scorer.open(folder)

    @property
    def messages(self) -> dict[str, int]:
        """How many messages of each class it has learned."""
        return dict(self._scorer.messages)

    def score(self, raw: bytes | str, threshold: float | None = None) -> Verdict:
        """`threshold` replaces the model's for this call."""
        return self._scorer.score(as_message(raw), threshold)

    def explain(self, raw: bytes | str) -> Explanation:
        return explain(self._scorer, as_message(raw))

    def learn(self, label: str, raw: bytes | str) -> bool:
        """Correct the saved model at once. False if it already held the message under `label`."""
        example = example_of(as_message(raw))
        before = corrections.learn(self.folder, label, [example])
        self._scorer = Scorer.open(self.folder)
        return not before[label]


def open_model(folder: Path | None = None) -> Model:
    """With no `folder`, the model that the commands use."""
    return Model(model_folder(folder))


def train(
    corpus: Paths = (),
    *,
    spam: Paths = (),
    ham: Paths = (),
    unlabelled: Paths = (),
    model: Path | None = None,
    fresh: bool = False,
    jobs: int | None = 1,
    **settings: Unpack[TrainingSettings],
) -> Model:
    """As `spamnb train`. Other `jobs` than 1 fork workers, and None means one for each core."""
    folder, sources = model_folder(model), Sources(*map(_listed, (corpus, spam, ham, unlabelled)))
    trainer.train(folder, sources, dict(settings), fresh=fresh, workers=Workers(jobs))
    return Model(folder)


def vectorize(
    corpus: Paths = (),
    *,
    spam: Paths = (),
    ham: Paths = (),
    binary: bool = False,
    jobs: int | None = 1,
    **settings: Unpack[VocabularySettings],
) -> "Vectors":
    """As `spamnb vectorize`, in memory."""
    from spamnb.training import vectors  # needs NumPy and SciPy, which scoring does not

    sources = Sources(*map(_listed, (corpus, spam, ham)))
    return vectors.vectorize(sources, Settings().changed(dict(settings)), binary, Workers(jobs))


def _listed(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in several]
