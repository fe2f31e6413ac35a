"""The Python interface: the commands' work, with errors raised and nothing printed."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from spamnb.parallel.workers import Workers
from spamnb.scoring.explanation import Explanation, explain
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import Verdict
from spamnb.stores.sources import Sources
from spamnb.stores.texts.options import TextOptions
from spamnb.stores.texts.wrapping import as_message
from spamnb.training import corrections, trainer
from spamnb.training.examples import example_of
from spamnb.training.settings import Settings

if TYPE_CHECKING:
    from spamnb.training.token_tables import TokenTables
    from spamnb.training.vectors import Vectors

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]


class TextSettings(TypedDict, total=False):
    text: bool
    label_column: str | int | None
    text_column: str | int | None


class VocabularySettings(TextSettings, total=False):
    classes: Sequence[str]
    skip: Sequence[str]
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

    def tables(
        self,
        paths: Paths = (),
        *,
        tokens: Iterable[str] | None = None,
        jobs: int | None = 1,
        **settings: Unpack[TextSettings],
    ) -> "TokenTables":
        """As `spamnb tables --json`, of the model as it is saved now."""
        from spamnb.training.token_tables import token_tables  # needs NumPy and SciPy

        sources, _ = _sources((), (), (), paths, settings)
        wanted = None if tokens is None else _listed(tokens)
        return token_tables(self.folder, sources, wanted, workers=Workers(jobs))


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
    folder = model_folder(model)
    sources, changes = _sources(corpus, spam, ham, unlabelled, settings)
    trainer.train(folder, sources, changes, fresh=fresh, workers=Workers(jobs))
    return Model(folder)


def vectorize(
    corpus: Paths = (),
    *,
    spam: Paths = (),
    ham: Paths = (),
    unlabelled: Paths = (),
    binary: bool = False,
    jobs: int | None = 1,
    **settings: Unpack[VocabularySettings],
) -> "Vectors":
    """As `spamnb vectorize`, in memory."""
    from spamnb.training import vectors  # needs NumPy and SciPy, which scoring does not

    sources, changes = _sources(corpus, spam, ham, unlabelled, settings)
    if (vocabulary := changes.get("vocabulary")) is not None:
        vocabulary = changes["vocabulary"] = _listed(vocabulary)
    checked = Settings().changed(changes)
    return vectors.vectorize(sources, checked, vocabulary, binary, Workers(jobs))


def _sources(
    corpus: Paths, spam: Paths, ham: Paths, unlabelled: Paths, settings: Mapping[str, Any]
) -> tuple[Sources, dict[str, Any]]:
    """The mail, and those of the settings that are not `TextSettings`."""
    rest = dict(settings)
    columns = (rest.pop(name, None) for name in ("label_column", "text_column"))
    texts = TextOptions(
        rest.pop("text", False), *(None if each is None else str(each) for each in columns)
    )
    return Sources(
        _listed(corpus), _listed(spam), _listed(ham), _listed(unlabelled), texts=texts
    ), rest


def _listed(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in several]
