"""`prune`, `export`, `import` and `status`."""

import json
import os
import stat
import subprocess
import time
from email.utils import formatdate

import pytest

from spamnb.errors import BadInputError
from spamnb.features import tokenizer
from spamnb.training.exchange import import_lines
from tests.model.mailboxes import (
    DAY,
    age,
    contents,
    exported,
    holds_key,
    labels,
    learn,
    mbox,
    message,
    messages,
    tables,
    train,
    write,
)
from tests.support import SAMPLE, SPAMNB, spamnb, status


def lines(records):
    return [json.dumps(record).encode() + b"\n" for record in records]


def test_prune_by_age_and_by_count(tmp_path):
    def prune(*arguments):
        return spamnb("prune", "--model", model, *arguments)

    model, corpus = tmp_path / "model", tmp_path / "corpus"
    for kind in ("ham", "spam"):
        for days in (10, 20, 30, 400):
            date = formatdate(time.time() - days * DAY)
            write(corpus / kind / f"{days}.eml", message(kind, days, Date=date))
    train(model, corpus)
    before = contents(model)
    assert b"Would prune 2 messages" in prune("--older-than", "1y", "--dry-run").stdout
    assert b"Pruned 0 messages" in prune("--older-than", "2y", "--keep", 8).stdout
    assert contents(model) == before

    assert b"Pruned 2 messages, leaving 3 ham, 3 spam" in prune("--older-than", "5w").stdout
    assert b"too little mail" in prune("--keep", 4, "--quiet").stderr
    assert not holds_key(model, b"noteham400")
    assert b"4 left out" in train(model, corpus.rename(tmp_path / "renamed")).stdout
    assert labels(model).keys() == {"ham10", "ham20", "spam10", "spam20"}
    assert status(model)["messages"] == {"ham": 2, "spam": 2}

    spamnb("forget", "--model", model, tmp_path / "renamed" / "ham" / "400.eml")
    assert b"Learned 7 messages" in train(model, "--fresh", tmp_path / "renamed").stdout


@pytest.mark.parametrize("arguments", [[], ["--keep", 0], ["--older-than", "soon", "--keep", 1]])
def test_prune_discards_nothing_unless_asked_clearly(model, arguments):
    before = contents(model)
    spamnb("prune", "--model", model, *arguments, code=os.EX_USAGE)
    assert contents(model) == before


def test_a_round_trip_restores_tables_settings_corrections_and_what_was_forgotten(model, tmp_path):
    learn(model, "spam", b"", SAMPLE / "ham" / "choir.eml")
    spamnb("forget", "--model", model, SAMPLE / "ham" / "leave.eml")
    work = write(tmp_path / "corpus" / "work.mbox", mbox([message("ham", 1, "naïve 会议")]))
    for kind in ("ham", "spam"):
        write(work.parent / f"{kind}.mbox", mbox([message(kind, 2)]))
    unsorted = write(tmp_path / "unsorted.eml", message("spam", 3))
    train(model, work.parent, "--class=work", "--method=multinomial", "--unlabelled", unsorted)

    spamnb("export", "--model", model, tmp_path / "backup")
    spamnb("import", "--model", tmp_path / "copy", tmp_path / "backup")
    assert exported(tmp_path / "copy") == exported(model)
    train(tmp_path / "copy", SAMPLE)
    assert tables(tmp_path / "copy") == tables(model)


def test_import_merges_and_the_later_correction_wins(model, tmp_path):
    other = tmp_path / "other"
    train(model, "--ham", write(tmp_path / "mine.mbox", mbox(messages("ham", 3, 1))))
    train(other, "--spam", write(tmp_path / "its.mbox", mbox(messages("ham", 5))), "--threshold", 9)
    learn(other, "spam", b"", write(tmp_path / "two.mbox", mbox(messages("ham", 2, 2))))
    learn(model, "ham", message("ham", 3))
    spamnb("forget", "--model", other, stdin=message("ham", 4))

    backup = spamnb("export", "--model", other).stdout
    spamnb("import", "--model", model, stdin=backup)
    assert labels(model) == {"ham0": "spam", "ham1": "ham", "ham2": "spam", "ham3": "ham"}
    assert status(model)["threshold"] != 9
    assert b"Imported 0 messages" in spamnb("import", "--model", model, stdin=backup).stdout


def test_only_its_owner_can_read_an_export(sample_model, tmp_path):
    named, redirected = write(tmp_path / "named", b"old"), write(tmp_path / "redirected", b"")
    named.chmod(0o644)
    redirected.chmod(0o644)
    spamnb("export", "--model", sample_model, named)
    with redirected.open("wb") as file:
        subprocess.run([SPAMNB, "export", "--model", sample_model], stdout=file, check=True)
    assert named.read_bytes() == redirected.read_bytes()
    assert {stat.S_IMODE(path.stat().st_mode) for path in (named, redirected)} == {0o600}


def test_a_failed_export_overwrites_nothing(model, tmp_path):
    before, old = contents(model), write(tmp_path / "backup", b"old")
    spamnb("export", "--model", tmp_path / "absent", old, code=os.EX_NOINPUT)
    spamnb("export", "--model", model, model / "ledger.sqlite", code=os.EX_USAGE)
    assert (contents(model), old.read_bytes()) == (before, b"old")


def test_a_bad_file_is_refused_whole(model):
    before, (heading, first, *_) = contents(model), exported(model)
    new = first | {"digest": "00" * 16}
    for data, code, words in (
        (b"", os.EX_DATAERR, b"empty"),
        (tables(model), os.EX_DATAERR, b"line 1 "),
        (b"".join(lines([heading, new])), os.EX_DATAERR, b"cut short"),
        (b"".join(lines([heading, new, first]))[:-9], os.EX_DATAERR, b"line 3 "),
        (b"".join(lines([heading | {"format": 99}])), os.EX_CONFIG, b"upgrade"),
    ):
        assert words in spamnb("import", "--model", model, stdin=data, code=code).stderr
    assert contents(model) == before


def test_each_field_of_an_export_is_checked(model):
    heading, record, *_ = exported(model)
    heading["messages"] = 1
    assert import_lines(str(model), lines([heading, record]), "it")[0] == 0
    wrong_fields = {
        "digest": ["00", "xyz", None],
        "state": ["waiting", "forgotten", []],
        "label": ["two words", "unsure", None, 1],
        "origin": ["correction", "elsewhere"],
        "date": ["today", float("nan"), 10**400],
        "corrected": [float("inf"), []],
        "tokenizer": [0, 1.5, 2**70],
        "own_date": ["today"],
        "keys": [["a"], {"a": 1}, {"00" * 6: 40_000}, {"00" * 6: 0}, {"zz" * 6: 1}],
        "history": [[], {"colour": 1}, {"lay": "two words"}, {"moved_at": "now"}, {"gone": "yes"}],
        "measurements": [[1], [-1] * len(record["measurements"]), None],
    }
    wrong_settings = [{"colour": 1}, {"alpha": "1"}, {"min_messages": 1.5}, {"vocabulary": [1]}, []]
    files = [[heading, record | {k: v}] for k, values in wrong_fields.items() for v in values]
    files += [[heading | {"settings": settings}, record] for settings in wrong_settings]
    for records in [*files, [heading, []], [[]]]:
        with pytest.raises(BadInputError, match="is not what"):
            import_lines(str(model), lines(records), "it")


def test_status_shows_path_counts_age_size_and_error_rates(model):
    age(model / "tables", 3)
    facts = status(model)
    assert (facts["path"], facts["messages"]) == (str(model), {"ham": 24, "spam": 24})
    assert (facts["format"], facts["tokenizer"]) == (2, tokenizer.VERSION)
    assert facts["bytes"] == {
        "tables": len(tables(model)),
        "ledger": (model / "ledger.sqlite").stat().st_size,
    }
    text = spamnb("status", "--model", model).stdout.decode()
    missed, tested = (facts["expected_errors"][name] for name in ("spam_missed", "spam_tested"))
    assert f"{round(missed * tested)} of {tested} spam missed (" in text
    assert all(part in text for part in (str(model), "24 ham, 24 spam", "3 days ago", "MB"))


def test_status_says_when_mail_is_too_little_or_a_class_is_starved(
    shared_large_model, large_corpus, tmp_path
):
    assert status(shared_large_model)["advice"] == []
    model = tmp_path / "new"
    train(model, "--ham", large_corpus / "ham")
    assert status(model)["expected_errors"] is None
    assert b"too little mail: spam" in spamnb("status", "--model", model).stdout
    train(model, "--spam", SAMPLE / "spam")
    assert b"spam is starved: 24 against 850" in spamnb("status", "--model", model).stdout
