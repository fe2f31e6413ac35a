"""Print results as Markdown."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def outcome(met: bool) -> str:
    return "met" if met else "**missed**"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB"


def print_hardware(bin_folder: Path) -> None:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    print(
        f"{named[1] if named else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB, {platform.system()}; "
        f"{_version(bin_folder / 'python')}; {_version('bogofilter')}"
    )


def _version(program: str | Path) -> str:
    return subprocess.check_output([program, "-V"], text=True).splitlines()[0]
