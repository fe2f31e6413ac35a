"""What the groups of the speed benchmark share: mail, trained models and the usual jobs."""

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from benchmarks.corpus import LABELS, Mail, read_corpus
from benchmarks.enlarge import MailSet, distinct_copy, without_envelope
from benchmarks.filters import BOGOFILTER_REGISTER, BOGOFILTER_VERDICT_CODES, Spamnb, bogofilter
from benchmarks.measure import Command, Job
from benchmarks.rewrite import Editable

PLAIN, MODERN = "spamassassin", "modern"
LARGE_COPIES = 10
LARGE_MODERN_MESSAGES = 5000


@dataclass
class Bench:
    corpora: dict[str, Path]
    work: Path
    scratch: Path
    bin: Path
    runs: int
    limit: int | None
    failures: list[str] = field(default_factory=list)
    # The time that the first training took, by model folder.
    training_seconds: dict[Path, float] = field(default_factory=dict)

    @property
    def short_runs(self) -> int:
        """Work of a few milliseconds is noisy and cheap, so it runs more often."""
        return 10 * self.runs

    def mail(self, corpus: str, at_least: int = 1, copies: int = 1) -> MailSet:
        mails = [without_envelope(mail) for mail in read_corpus(self.corpora[corpus])]
        copies = max(copies, -(-at_least // len(mails)))
        return MailSet(corpus, mails[: self.limit], copies, self.work)

    def enlarged(self, corpus: str) -> MailSet:
        if corpus == MODERN:
            return self.mail(corpus, at_least=LARGE_MODERN_MESSAGES)
        return self.mail(corpus, copies=LARGE_COPIES)

    def spamnb(self, mail: MailSet, store: str = "Maildir") -> Spamnb:
        return Spamnb(self.bin, self.scratch / f"spamnb-{mail.name}-{store}")

    def wordlist_folder(self, mail: MailSet, store: str = "Maildir") -> Path:
        return self.scratch / f"bogofilter-{mail.name}-{store}"

    def trained(self, mail: MailSet, store: str = "Maildir") -> Spamnb:
        spamnb = self.spamnb(mail, store)
        if spamnb.model not in self.training_seconds:
            self.training_seconds[spamnb.model] = training(spamnb, mail, store).seconds()
        return spamnb

    def changeable(self, spamnb: Spamnb) -> Spamnb:
        """A copy of the model, for work that would change what later rows measure."""
        copy = self.scratch / "changeable"
        remove(copy)
        return Spamnb(self.bin, shutil.copytree(spamnb.model, copy))

    def bogofilter_training(self, mail: MailSet, store: str = "Maildir") -> Job:
        folder = self.wordlist_folder(mail, store)

        def start_empty() -> None:
            remove(folder)
            folder.mkdir()

        commands = [
            bogofilter(folder, BOGOFILTER_REGISTER[label], "-M", "-B", mail.labelled(store, label))
            for label in LABELS
        ]
        return Job(commands, prepare=start_empty)

    def trained_bogofilter(self, mail: MailSet, store: str = "Maildir") -> Path:
        folder = self.wordlist_folder(mail, store)
        if not folder.exists():
            self.bogofilter_training(mail, store).output()
        return folder

    def bogofilter_classifying(self, mail: MailSet, store: str = "Maildir") -> Job:
        folder = self.trained_bogofilter(mail, store)
        command = bogofilter(folder, "-T", "-M", "-B", *mail.everything(store))
        return Job([command], accepts=_a_line_each(mail), exit_codes=BOGOFILTER_VERDICT_CODES)

    def idle_python(self) -> Job:
        return Job([[self.bin / "python", "-c", "pass"]])

    def on_new_message(self, command: Command, mail: MailSet, expect: bytes = b"") -> Job:
        """Each run reads another unseen message. Every such job gets the same series."""
        path, messages = self.scratch / "new.eml", unseen(mail)
        return Job([command], path, lambda: path.write_bytes(next(messages).raw), matching(expect))


def training(spamnb: Spamnb, mail: MailSet, store: str, *options: str) -> Job:
    command = spamnb.command("train", *options, mail.folder(store))
    return Job([command], prepare=lambda: remove(spamnb.model))


def classifying(spamnb: Spamnb, mail: MailSet, store: str) -> Job:
    return Job([spamnb.command("classify", *mail.everything(store))], accepts=_a_line_each(mail))


def unseen(mail: MailSet) -> Iterator[Mail]:
    for number in count():
        label, raw = mail.mails[number % len(mail.mails)]
        yield Mail(label, distinct_copy(Editable(raw), f"unseen {number}"))


def matching(pattern: bytes) -> Callable[[bytes], bool]:
    return lambda output: re.search(pattern, output) is not None


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _a_line_each(mail: MailSet) -> Callable[[bytes], bool]:
    return lambda output: output.count(b"\n") == mail.size
