"""Random histories of one mailbox against a plain statement of the rules.

These call the library, since a process for each step would allow too few of them.
"""

import json
import tempfile
import time
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.mail.identity import digest
from spamnb.stores.sources import Sources
from spamnb.training.corrections import forget, learn
from spamnb.training.examples import example_of
from spamnb.training.exchange import export_lines, import_lines
from spamnb.training.trainer import train
from tests.model.mailboxes import Maildir, message, messages, tables

LABELS = {"inbox": "ham", "archive": "ham", "junk": "spam"}
RAWS = messages("ham", 2)
WHICH = st.sampled_from(RAWS)
ACTS = st.one_of(
    st.tuples(st.just("move"), WHICH, st.sampled_from(list(LABELS))),
    st.tuples(st.just("learn"), WHICH, st.sampled_from(["ham", "spam"])),
    st.tuples(st.sampled_from(["delete", "forget"]), WHICH, st.none()),
    st.tuples(st.sampled_from(["train", "fresh"]), st.none(), st.none()),
)


class Rules:
    def __init__(self):
        self.places = dict.fromkeys(RAWS, "inbox")
        self.labels, self.corrected_in, self.forgotten = {}, {}, set()

    def learn(self, raw, label):
        self.labels[raw], self.corrected_in[raw] = label, self.places.get(raw)
        self.forgotten.discard(raw)

    def forget(self, raw):
        if self.labels.pop(raw, None):
            self.corrected_in.pop(raw, None)
            self.forgotten.add(raw)

    def train(self, fresh):
        if fresh:
            self.labels = {raw: self.labels[raw] for raw in self.corrected_in}
        for raw, place in self.places.items():
            if raw in self.forgotten or self.corrected_in.get(raw) == place:
                continue
            if raw in self.corrected_in and self.labels[raw] == LABELS[place]:
                self.corrected_in[raw] = place
            else:
                self.corrected_in.pop(raw, None)
                self.labels[raw] = LABELS[place]


@settings(max_examples=30)
@given(st.lists(ACTS, min_size=6, max_size=16))
def test_the_latest_act_wins_and_the_tables_depend_only_on_what_is_held(acts):
    with tempfile.TemporaryDirectory() as folder:
        root, rules = Path(folder).resolve(), Rules()
        model, maildir = str(root / "model"), Maildir(root / "Maildir")
        files = {raw: maildir.put("inbox", n, raw) for n, raw in enumerate(RAWS)}
        maildir.put("junk", "lasting", message("spam", 1))
        for act, raw, detail in [("train", None, None), *acts, ("train", None, None)]:
            if act == "move" and raw in files:
                time.sleep(0.02)  # a file's times come from a coarser clock than a correction's
                files[raw], rules.places[raw] = maildir.move(files[raw], detail), detail
            elif act == "delete" and raw in files:
                files.pop(raw).unlink()
                del rules.places[raw]
            elif act == "learn":
                place = str(files[raw].parents[1]) if raw in files else None
                learn(model, detail, [(example_of(raw), place)])
                rules.learn(raw, detail)
            elif act == "forget":
                forget(model, [digest(raw)])
                rules.forget(raw)
            elif act in ("train", "fresh"):
                train(model, Sources([str(maildir.path)]), {}, fresh=act == "fresh")
                rules.train(act == "fresh")
            _, *records = map(json.loads, export_lines(model))
            held = {record["digest"]: record.get("label") for record in records}
            assert [held.get(digest(raw).hex()) for raw in RAWS] == list(
                map(rules.labels.get, RAWS)
            )
        import_lines(str(root / "copy"), export_lines(model), "the export")
        assert tables(root / "copy") == tables(root / "model")
