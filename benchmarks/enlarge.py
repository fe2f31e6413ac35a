"""Make distinct copies of mail, and lay a corpus out as Maildirs or mbox files."""

import random
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus import LABELS, Mail, building
from benchmarks.rewrite import Editable

FRESH_WORDS = 10
STORES = ("Maildir", "mbox")


def distinct_copy(message: Editable, seed: str) -> bytes:
    """The message with its own Message-ID, and made-up words at the start of its text."""
    draw = random.Random(seed)
    words = ["".join(draw.choices(string.ascii_lowercase, k=8)) for _ in range(FRESH_WORDS)]
    raw = message.with_words(words, "prepended")
    unique = b"%x" % draw.getrandbits(64)
    blank_line = re.search(rb"\n\r?\n|\Z", raw)
    assert blank_line
    if header := re.search(rb"(?im)^message-id:\s*<?", raw[: blank_line.start()]):
        return raw[: header.end()] + unique + raw[header.end() :]
    return b"Message-ID: <%b@copies.example>\n%b" % (unique, raw)


def without_envelope(mail: Mail) -> Mail:
    return Mail(mail.label, re.sub(rb"\AFrom .*\n", b"", mail.raw))


@dataclass
class MailSet:
    """So many copies of a corpus. Each store is written when first asked for, and kept."""

    corpus: str
    mails: Sequence[Mail]
    copies: int
    work: Path

    @property
    def size(self) -> int:
        return len(self.mails) * self.copies

    @property
    def name(self) -> str:
        return f"{self.corpus}-{self.size}"

    def __str__(self) -> str:
        return f"{self.corpus}, {self.size:,}"

    def folder(self, store: str) -> Path:
        """A corpus as `spamnb train` takes it."""
        target = self.work / self.name / store.lower()
        if not target.exists():
            with building(target) as folder:
                (_write_mboxes if store == "mbox" else write_maildirs)(folder, self._messages())
        return target

    def labelled(self, store: str, label: str) -> Path:
        return self.folder(store) / (f"{label}.mbox" if store == "mbox" else label)

    def everything(self, store: str) -> list[Path]:
        """All the mail, to classify. As mbox it is one file, the hard case for many cores."""
        if store != "mbox":
            return [self.labelled(store, label) for label in LABELS]
        target = self.work / self.name / "one-mbox"
        if not target.exists():
            with building(target) as folder, (folder / "all.mbox").open("wb") as mbox:
                mbox.writelines(map(_mbox_entry, self._messages()))
        return [target / "all.mbox"]

    def _messages(self) -> Iterator[Mail]:
        if self.copies == 1:
            yield from self.mails
            return
        parsed = [(mail.label, Editable(mail.raw)) for mail in self.mails]
        for copy in range(self.copies):
            for number, (label, message) in enumerate(parsed):
                yield Mail(label, distinct_copy(message, f"{copy}.{number}"))


def write_maildirs(folder: Path, mails: Iterable[Mail], host: str = "bench") -> None:
    for label in LABELS:
        for part in ("cur", "new", "tmp"):
            (folder / label / part).mkdir(parents=True, exist_ok=True)
    for number, mail in enumerate(mails):
        (folder / mail.label / "cur" / f"1700000000.M{number:07}.{host}:2,S").write_bytes(mail.raw)


def _write_mboxes(folder: Path, mails: Iterable[Mail]) -> None:
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / f"{name}.mbox").open("wb")) for name in LABELS}
        for mail in mails:
            files[mail.label].write(_mbox_entry(mail))


def _mbox_entry(mail: Mail) -> bytes:
    quoted = re.sub(rb"\n(>*From )", rb"\n>\1", mail.raw).removesuffix(b"\n")
    return b"From sender@example.com Thu Jan  1 00:00:00 2026\n%b\n\n" % quoted
