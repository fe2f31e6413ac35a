"""Find the labelled corpora in a folder."""

import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

LABELS = ("ham", "spam")


class Mail(NamedTuple):
    label: str
    raw: bytes


def find_corpora(folder: Path, work: Path, only: Collection[str] = ()) -> dict[str, Path]:
    """Each corpus's folder by its name. Archives are unpacked into the work folder, once."""
    found = {}
    for entry in sorted(folder.glob("*")):
        name = entry.name.removesuffix(".tar.xz")
        if only and name not in only:
            continue
        corpus = entry if name == entry.name else _unpacked(entry, work) / name
        if all((corpus / label).is_dir() for label in LABELS):
            found[name] = corpus
    return found


def read_corpus(corpus: Path) -> list[Mail]:
    """The messages in test order, which is that of their file names across both labels."""
    files = sorted((path.name, label) for label in LABELS for path in (corpus / label).iterdir())
    return [Mail(label, (corpus / label / name).read_bytes()) for name, label in files]


@contextmanager
def building(target: Path) -> Iterator[Path]:
    """A folder that becomes `target` once complete, so that no cache is ever half made."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder = Path(scratch, target.name)
        folder.mkdir()
        yield folder
        folder.rename(target)


def _unpacked(archive: Path, work: Path) -> Path:
    target = work / "unpacked" / f"{archive.name}-{archive.stat().st_size}"
    if not target.exists():
        with building(target) as folder:
            subprocess.run(["tar", "-xJf", archive, "-C", folder], check=True)
    return target
