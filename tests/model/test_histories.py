"""Random histories of one mailbox against an oracle that is told every act as it happens.

These call the library, since a process for each step would allow too few of them.
"""

import json
import random
import shutil

import pytest

from spamnb.mail.identity import digest
from spamnb.parallel.workers import Workers
from spamnb.stores.sources import Sources
from spamnb.training import amending
from spamnb.training.corrections import forget, learn
from spamnb.training.examples import example_of
from spamnb.training.exchange import export_lines, import_lines
from spamnb.training.pruning import prune
from spamnb.training.trainer import train
from tests.model.mailboxes import message, relayed, stamped, tables, write
from tests.support import spamnb

ACTS_ON_A_MESSAGE = {"deliver": 8, "read": 3, "move": 8, "delete": 3, "learn": 4, "forget": 0.4}
ACTS_ON_THE_MODEL = {"train": 4, "fresh": 0.5, "prune": 0.3, "export": 1, "import": 1, "restore": 1}


class Oracle:
    """What should become of one message. It knows nothing of files, times or the ledger."""

    def __init__(self):
        self.folder, self.unread = None, False
        self.label = None
        self.side = None  # Junk or not, when the model last looked
        self.is_repeat = False  # a later delivery than the one that the model looked at
        self.said = self.acted = self.forgotten = self.pruned = False

    @property
    def expected(self):
        return None if self.forgotten or self.pruned else self.label

    def deliver(self, folder):
        self.folder, self.unread, self.is_repeat = folder, True, self.side is not None
        self.stamped = folder == "inbox"

    def learn(self, label):
        self.label, self.said, self.forgotten, self.pruned = label, True, False, False
        side = "spam" if self.folder == "junk" else "ham"
        self.is_repeat &= self.folder is None
        self.side = side

    def forget(self):
        self.label, self.side, self.forgotten = None, None, True
        self.said = self.acted = False

    def train(self, fresh):
        if self.forgotten:
            return
        if self.folder is None:
            if self.label is None or (fresh and not self.said):
                self.__init__()
            return
        self.pruned &= not fresh
        side = "spam" if self.folder == "junk" else "ham"
        left_the_inbox = self.stamped and side == "spam"
        if self.side not in (None, side):
            if not self.is_repeat or left_the_inbox:
                self.said &= self.label == side
                self.label, self.acted = side, True
            elif self.said or self.acted or self.label == "spam":
                return
            else:
                self.label = None
        self.side, self.is_repeat = side, False
        self.acted |= left_the_inbox
        if self.label is None and not (self.folder == "inbox" and self.unread):
            self.label = side


class Mailbox:
    """Does each act to the real files and the real model, and tells the oracles."""

    def __init__(self, maildir, model, chance):
        self.maildir, self.model, self.chance = maildir, model, chance
        self.oracles = {message("ham", n): Oracle() for n in range(4)}
        self.files, self.backup, self.count = {}, None, 0
        maildir.put("junk", "lasting", message("spam", 1))
        self.train()

    def deliver(self, raw, oracle):
        if not oracle.folder:
            self.count += 1
            folder = self.chance.choice(["inbox", "junk"])
            arrived = relayed(raw, 1e9 + self.count)
            # The provider fills Junk, and the rest passes our filter.
            arrived = stamped(arrived, "ham") if folder == "inbox" else arrived
            self.files[raw] = write(self.maildir.folders[folder] / f"new/{self.count}", arrived)
            oracle.deliver(folder)

    def read(self, raw, oracle):
        if oracle.folder and oracle.unread:
            file = self.files[raw]
            self.files[raw] = file.rename(file.parents[1] / f"cur/{file.name}:2,S")
            oracle.unread = False

    def move(self, raw, oracle):
        if oracle.folder:
            file, oracle.folder = self.files[raw], self.chance.choice(list(self.maildir.folders))
            target = self.maildir.folders[oracle.folder] / file.parent.name / file.name
            self.files[raw] = file.rename(target)

    def delete(self, raw, oracle):
        if oracle.folder:
            self.files.pop(raw).unlink()
            oracle.folder = None

    def learn(self, raw, oracle):
        label, way = self.chance.choice(["ham", "spam"]), self.chance.random()
        if not oracle.folder:
            return
        if way < 0.1:
            spamnb("learn", label, "--model", self.model, self.files[raw])
        else:
            learn(str(self.model), label, [example_of(self.files[raw].read_bytes())])
        oracle.learn(label)

    def forget(self, raw, oracle):
        forget(str(self.model), [digest(raw)])
        oracle.forget()

    def train(self, fresh=False):
        sources = Sources([str(self.maildir.path)])
        train(str(self.model), sources, {"wait_days": 0}, fresh=fresh, workers=Workers(1))
        for oracle in self.oracles.values():
            oracle.train(fresh)

    def fresh(self):
        self.backup = None  # or importing it would rightly bring back what is dropped now
        self.train(fresh=True)

    def prune(self):
        prune(str(self.model), 0, None)
        for oracle in self.oracles.values():
            oracle.pruned |= oracle.label is not None

    def export(self):
        self.backup = list(export_lines(str(self.model)))

    def import_(self):
        if self.backup:
            import_lines(str(self.model), self.backup, "the older export")

    def restore(self):
        """A move that is made before the first run on the restored model still counts."""
        self.export()
        shutil.rmtree(self.model)
        self.import_()
        for oracle in self.oracles.values():
            if oracle.label is None:
                oracle.side, oracle.is_repeat = None, False
        self.move(*self.chance.choice(list(self.oracles.items())))
        self.train()

    def labels(self):
        _, *records = map(json.loads, export_lines(str(self.model)))
        held = {record["digest"]: record.get("label") for record in records}
        return [held.get(digest(raw).hex()) for raw in self.oracles]


@pytest.mark.parametrize("seed", range(25))
def test_the_latest_act_wins(seed, maildir, tmp_path, monkeypatch):
    monkeypatch.setattr(amending, "_start_refit", lambda *_: None)  # as if each were killed
    chance, weights = random.Random(seed), ACTS_ON_A_MESSAGE | ACTS_ON_THE_MODEL
    mailbox, story = Mailbox(maildir, tmp_path / "model", chance), []
    for act in [*chance.choices(list(weights), list(weights.values()), k=90), "train"]:
        number, (raw, oracle) = chance.choice(list(enumerate(mailbox.oracles.items())))
        if act in ACTS_ON_A_MESSAGE:
            getattr(mailbox, act)(raw, oracle)
            story.append(f"{act} {number} ({oracle.folder}, {oracle.label})")
        else:
            getattr(mailbox, "import_" if act == "import" else act)()
            story.append(act)
        expected = [oracle.expected for oracle in mailbox.oracles.values()]
        assert mailbox.labels() == expected, "\n".join(story)
    import_lines(str(tmp_path / "copy"), export_lines(str(mailbox.model)), "the export")
    assert tables(tmp_path / "copy") == tables(mailbox.model)
