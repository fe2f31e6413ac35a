"""Train and score with either filter, through its command line."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import LABELS, Mail
from benchmarks.measure import Command, Job

BOGOFILTER_VERDICT_CODES = (0, 1, 2)
BOGOFILTER_SPAM_CUTOFF = 0.99
BOGOFILTER_REGISTER = {"ham": "-n", "spam": "-s"}


class Score(NamedTuple):
    value: float
    called_spam: bool


class Batch:
    """Mail written out as a file a message, in a folder a label."""

    def __init__(self, folder: Path, mails: Sequence[Mail]) -> None:
        self.folder = folder
        self.files = [folder / mail.label / f"{n:06}.eml" for n, mail in enumerate(mails)]
        self.labels = [label for label in LABELS if any(mail.label == label for mail in mails)]
        for label in self.labels:
            (folder / label).mkdir(parents=True)
        for path, mail in zip(self.files, mails, strict=True):
            path.write_bytes(mail.raw)

    def listing(self, *labels: str) -> Path:
        """A file that names the messages with these labels, one a line."""
        path = self.folder / f"{'-'.join(labels)}.txt"
        path.write_text("".join(f"{file}\n" for file in self.files if file.parent.name in labels))
        return path


def bogofilter(model: Path, *arguments: str | Path) -> Command:
    return ["bogofilter", "-C", "-d", model, *arguments]


class Spamnb:
    def __init__(self, bin_folder: Path, model: Path) -> None:
        self.program = bin_folder / "spamnb"
        self.model = model

    def command(self, name: str, *arguments: str | Path) -> Command:
        return [self.program, name, "--model", self.model, *arguments]

    def train(self, batch: Batch) -> None:
        inputs = [word for label in batch.labels for word in (f"--{label}", batch.folder / label)]
        Job([self.command("train", *map(str, inputs))]).output()

    def score(self, batch: Batch) -> list[Score]:
        folders = [batch.folder / label for label in batch.labels]
        lines = Job([self.command("classify", "--json", *folders)]).output().splitlines()
        scores = {
            Path(result["source"]): Score(result["log_odds"], result["verdict"] == "spam")
            for result in map(json.loads, lines)
        }
        # Such mail would be delivered unsure, so it stays in the test.
        if unscored := [path for path in batch.files if path not in scores]:
            print(f"no score for {len(unscored)} messages: counted as unsure", file=sys.stderr)
        return [scores.get(path, Score(0.0, False)) for path in batch.files]


class Bogofilter:
    def __init__(self, model: Path) -> None:
        self.model = model

    def train(self, batch: Batch) -> None:
        self.model.mkdir(exist_ok=True)
        for label in batch.labels:
            command = bogofilter(self.model, BOGOFILTER_REGISTER[label], "-b")
            Job([command], batch.listing(label)).output()

    def score(self, batch: Batch) -> list[Score]:
        command = bogofilter(self.model, "-TT", "-b")
        job = Job([command], batch.listing(*LABELS), exit_codes=BOGOFILTER_VERDICT_CODES)
        printed = dict(line.rsplit(maxsplit=1) for line in job.output().decode().splitlines())
        values = [float(printed[str(path)]) for path in batch.files]
        return [Score(value, value >= BOGOFILTER_SPAM_CUTOFF) for value in values]


Filter = Spamnb | Bogofilter
