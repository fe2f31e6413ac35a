"""The options and the setting that both benchmarks share."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def common_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    for name, default, text in [
        ("--corpora", "corpora/downloads", "folder of NAME/{ham,spam} or NAME.tar.xz"),
        ("--work", "build/bench", "folder for unpacked and generated mail"),
        ("--bin", os.path.dirname(sys.executable), "folder with spamnb and python"),
    ]:
        parser.add_argument(
            name, type=_absolute, default=default, metavar="DIR", help=f"{text} (%(default)s)"
        )
    return parser


def _absolute(path: str) -> Path:
    return Path(path).absolute()


def require(*programs: str | Path) -> None:
    if missing := [str(program) for program in programs if not shutil.which(program)]:
        sys.exit(f"the benchmark needs {' and '.join(missing)}: install and try again")


@contextmanager
def scratch_folder(work: Path) -> Iterator[Path]:
    """A folder for one run's models, and an environment like a delivery's."""
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work, prefix="run-") as scratch:
        for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        # No measured command may fall back on the user's own model.
        os.environ["SPAMNB_MODEL"] = os.path.join(scratch, "no-model")
        yield Path(scratch)
