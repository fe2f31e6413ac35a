"""Run whole processes, and measure their time and memory."""

import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
Watcher = Callable[["subprocess.Popen[bytes]"], object]


class CommandFailed(Exception):
    pass


@dataclass
class Job:
    """Commands that run one after the other and count as one piece of work."""

    commands: Sequence[Command]
    stdin: Path = Path(os.devnull)
    # Runs before the clock starts.
    prepare: Callable[[], object] = lambda: None
    # Filters exit 0 when they give up, and giving up must not pass for speed.
    accepts: Callable[[bytes], bool] = lambda output: True
    exit_codes: Sequence[int] = (0,)

    def output(self) -> bytes:
        return self._run()[1]

    def seconds(self) -> float:
        return self._run()[0]

    def peak_pss(self) -> int:
        """Sampled bytes over the process tree, shared pages counted once. Slows the run."""
        samples = [0]

        def sample(process: "subprocess.Popen[bytes]") -> None:
            while process.poll() is None:
                samples.append(_tree_pss(process.pid))
                time.sleep(0.02)

        self._run(watch=sample)
        return max(samples)

    def max_rss(self) -> int:
        """Bytes, from GNU time: a direct child would inherit this process's own peak."""
        with tempfile.NamedTemporaryFile() as log:
            self._run(prefix=["time", "--quiet", "--append", "--format=%M", "-o", log.name])
            return 1024 * max(map(int, log.read().split()))

    def _run(self, prefix: Command = (), watch: Watcher = lambda _: None) -> tuple[float, bytes]:
        self.prepare()
        with (
            self.stdin.open("rb") as stdin,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            started = time.perf_counter()
            for command in self.commands:
                # Away from the checkout, so that Python imports the installed package.
                with subprocess.Popen(
                    [*prefix, *command], stdin=stdin, stdout=stdout, stderr=stderr, cwd="/"
                ) as process:
                    watch(process)
                if process.returncode not in self.exit_codes:
                    stderr.seek(0)
                    said = " ".join(stderr.read().decode(errors="replace").split())[-300:]
                    raise _failure(command, f"exited {process.returncode}: {said}")
            seconds = time.perf_counter() - started
            stdout.seek(0)
            output = stdout.read()
        if not self.accepts(output):
            raise _failure(self.commands[-1], "did not give a verdict for each message")
        return seconds, output


def medians(runs: int, *timers: Callable[[], float]) -> list[float]:
    """The timers take turns, so that a busy spell on the machine slows them all alike."""
    rounds = [[timer() for timer in timers] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _failure(command: Command, what: str) -> CommandFailed:
    return CommandFailed(f"`{shlex.join(map(str, command))}` {what}")


def _tree_pss(root: int) -> int:
    parents = {}
    # Any process may end while it is being read.
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            stat = Path("/proc", pid, "stat").read_bytes()
            parents[int(pid)] = int(stat.rpartition(b")")[2].split()[1])
    tree, kilobytes = [root], 0
    for member in tree:
        tree += [child for child, parent in parents.items() if parent == member]
        with suppress(OSError, IndexError):
            rollup = Path(f"/proc/{member}/smaps_rollup").read_text()
            kilobytes += int(rollup.partition("\nPss:")[2].split()[0])
    return 1024 * kilobytes
