"""One line with cause and remedy, a sysexits code, and a model that is as it was."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.cli.helpers import SPAM, contents, one_line
from tests.support import SAMPLE, SPAMNB, spamnb


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["train", "mistyped"], 66, "mistyped does not exist"),
        (["train", "--spam", SPAM, "--ham", "mistyped"], 66, "mistyped does not exist"),
        (["train", "--fresh", "empty"], 66, "no mail"),
        (["train", "--alpha", "0"], 64, "--alpha"),
        (["train", "--prior", "2"], 64, "--prior"),
        (["train", "--method", "magic"], 64, "magic"),
        (["classify", SPAM, "mistyped"], 66, "mistyped does not exist"),
        (["classify", "empty"], 66, "no mail"),
        (["classify"], 65, "empty"),
        (["classify", "--threshold", "nan", SPAM], 64, "finite"),
        (["learn", "junk", SPAM], 64, "no class named junk"),
        (["clasify"], 64, "clasify"),
    ],
)
def test_bad_input_leaves_the_model_alone(model, tmp_path, arguments, code, cause):
    for label in ("ham", "spam"):
        (tmp_path / "empty" / label).mkdir(parents=True)
    before = contents(model)
    assert cause in one_line(spamnb(*arguments, "--model", model, code=code, cwd=tmp_path))
    assert contents(model) == before
    assert not (tmp_path / "mistyped").exists()


@pytest.mark.parametrize(
    "arguments", [["classify", SPAM], ["explain", SPAM], ["status"], ["train", "--spam", "."]]
)
def test_a_failure_makes_no_model(tmp_path, arguments):
    one_line(spamnb(*arguments, "--model", "model", code=66, cwd=tmp_path))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["classify", SPAM], ["status"], ["train", SAMPLE]])
def test_a_newer_model_asks_for_an_upgrade(model, arguments):
    with open(model / "tables", "r+b") as tables:
        tables.seek(14)
        tables.write(b"\xff")
    with closing(sqlite3.connect(model / "ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 255")
    before = contents(model)
    assert "upgrade" in one_line(spamnb(*arguments, "--model", model, code=78))
    assert contents(model) == before


def test_damaged_tables_are_reported_and_train_mends_them(model):
    (model / "tables").write_bytes(b"not tables")
    assert "damaged" in one_line(spamnb("classify", SPAM, "--model", model, code=65))
    spamnb("train", "--model", model)
    assert spamnb("classify", SPAM, "--model", model).stdout.startswith(b"spam")


def test_a_busy_model_is_a_temporary_failure(model, monkeypatch):
    monkeypatch.setenv("SPAMNB_LOCK_WAIT", "0")
    with closing(sqlite3.connect(model / "ledger.sqlite", isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert "try again" in one_line(spamnb("train", "--model", model, code=75))


@pytest.mark.parametrize("arguments", [["classify", SPAM], ["tokens", SPAM], ["status", "--help"]])
def test_a_closed_pipe_is_one_line(sample_model, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [SPAMNB, *arguments, "--model", sample_model]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 74
    assert done.stderr.count(b"\n") == 1 and b"closed" in done.stderr


def test_debugging_adds_the_traceback(monkeypatch):
    monkeypatch.setenv("SPAMNB_DEBUG", "1")
    done = subprocess.run([SPAMNB, "status"], capture_output=True)
    assert done.returncode == 66 and b"Traceback" in done.stderr
