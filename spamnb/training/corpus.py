"""Labelled mail read into memory, apart from any model."""

from collections.abc import Sequence
from typing import NamedTuple

from spamnb.errors import UsageError
from spamnb.parallel.workers import Workers
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.stores.store import Skipped
from spamnb.training.examples import Example, read_example
from spamnb.training.trainer import ProgressBar, no_progress_bar


class Corpus(NamedTuple):
    examples: list[Example]
    """As `train` would take them: each message once, and none that lies under two labels."""
    sources: list[str]
    omissions: Omissions


def read_corpus(
    sources: Sources,
    classes: Sequence[str] = (),
    workers: Workers = Workers(),
    progress_bar: ProgressBar = no_progress_bar,
    skip: Sequence[str] = (),
) -> Corpus:
    if not sources.paths:
        raise UsageError("name the mail: a CORPUS, or --spam PATH and --ham PATH")
    omissions = Omissions()
    store = sources.store(classes, skip=skip)
    folders = [folder for folder in store.folders() if folder.label]
    starts = [(place, 0) for folder in folders for place in store.places(folder, omissions.skipped)]
    found: dict[bytes, tuple[Example, str]] = {}
    conflicts = set()
    with progress_bar(sum(place.size for place, _ in starts)) as progress:
        for _, source, result in store.read(read_example, starts, workers, progress):
            if isinstance(result, Skipped):
                omissions.add(source, result)
            elif result.standing.sent:
                omissions.skipped["sent"] += 1
            elif result.standing.read is False:
                omissions.skipped["unread"] += 1
            elif result.digest not in found:
                found[result.digest] = result, source
            elif found[result.digest][0].standing.label == result.standing.label:
                omissions.skipped["duplicate"] += 1
            else:
                conflicts.add(result.digest)
    for digest in conflicts:
        del found[digest]
        omissions.skipped["under two labels"] += 1
    if not found:
        raise omissions.as_error(sources.paths)
    return Corpus(
        [example for example, _ in found.values()],
        [source for _, source in found.values()],
        omissions,
    )
