"""Other writers, kills, full disks, permissions and damage, with real processes."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import stat
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial

import psutil
import pytest

from spamnb.features.keys import KEY_BYTES, token_key
from spamnb.mail.identity import digest
from spamnb.training.corrections import forget
from tests.model.mailboxes import (
    contents,
    exported,
    has_ended,
    labels,
    learn,
    mbox,
    message,
    messages,
    started,
    tables,
    train,
    wait_until,
    write,
)
from tests.support import SAMPLE, SPAMNB, UNSEEN, need, spamnb, status, verdicts

LEDGER = "ledger.sqlite"
NEW = message("spam", 5000)
KNOWN = (SAMPLE / "ham" / "choir.eml").read_bytes()


@contextmanager
def held_training(model, pipe, *arguments):
    """A `train` that holds the lock, and waits for its mail until the block ends."""
    os.mkfifo(pipe)
    with started("train", "--model", model, *arguments, "--spam", pipe) as training:
        with pipe.open("wb") as file:
            yield
            file.write(mbox([NEW]))
        _, errors = training.communicate(timeout=120)
        assert training.returncode == 0, errors


def writers(model):
    """The arguments and the input of each command that changes the model."""
    backup = spamnb("export", "--model", model).stdout
    return [
        (["train", "--spam", "-"], NEW),
        (["learn", "spam"], NEW),
        (["forget"], KNOWN),
        (["prune", "--keep", "40"], b""),
        (["import"], backup),
    ]


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x55
    path.write_bytes(data)


def test_readers_do_not_wait_and_writers_wait_for_a_bounded_time(model, tmp_path, monkeypatch):
    before, commands = verdicts(model, UNSEEN), writers(model)
    with held_training(model, tmp_path / "pipe", "--fresh"):
        assert verdicts(model, UNSEEN) == before
        assert status(model)["messages"] == {"ham": 24, "spam": 24}
        monkeypatch.setenv("SPAMNB_LOCK_WAIT", "0.05")
        for arguments, data in commands:
            done = spamnb(*arguments, "--model", model, stdin=data, code=os.EX_TEMPFAIL)
            assert b"try again later" in done.stderr
    assert status(model)["messages"] == {"ham": 0, "spam": 1}


def test_the_lock_holds_when_the_model_lies_among_the_mail(model, tmp_path, monkeypatch):
    write(tmp_path / "1.eml", message("spam", 1))
    with held_training(model, tmp_path / "pipe", "--spam", tmp_path):
        monkeypatch.setenv("SPAMNB_LOCK_WAIT", "0")
        learn(model, "ham", NEW, code=os.EX_TEMPFAIL)


@pytest.mark.parametrize("seconds", ["soon", "-1", "inf", "nan"])
def test_a_wait_must_be_a_bounded_number(model, seconds):
    train(model, env=os.environ | {"SPAMNB_LOCK_WAIT": seconds}, code=os.EX_USAGE)


def test_readers_see_the_old_model_or_the_new(model, large_corpus, shared_large_model):
    old, new = verdicts(model, UNSEEN), verdicts(shared_large_model, UNSEEN)
    with started("train", "--model", model, "--fresh", large_corpus) as training:
        while training.poll() is None:
            assert verdicts(model, UNSEEN) in (old, new)
    assert verdicts(model, UNSEEN) == new


def test_fifty_learns_during_a_train_lose_nothing(large_model, tmp_path):
    files = [write(tmp_path / "mail" / f"{n}.eml", message("ham", n)) for n in range(1000, 1050)]
    with ExitStack() as stack:
        with held_training(large_model, tmp_path / "pipe"):
            learners = [
                stack.enter_context(started("learn", "spam", "--model", large_model, file))
                for file in files
            ]
        assert [learner.wait(120) for learner in learners] == [0] * 50
    assert status(large_model)["messages"] == {"ham": 850, "spam": 901}
    assert {found["verdict"] for found in verdicts(large_model, *files)} == {"spam"}
    held = labels(large_model)
    assert all(held[f"ham{n}"] == "spam" for n in range(1000, 1050))


def kill_at_random(model, corpus, scratch, tries):
    """Half of the kills fall at any time, and half just as the new tables are being written."""
    chance, victim = random.Random(tries), scratch / "victim"
    one, backup = write(scratch / "one.eml", NEW), scratch / "backup"
    train(scratch / "other", "--spam", write(scratch / "more", mbox(messages("spam", 20))))
    spamnb("export", "--model", scratch / "other", backup)
    commands = [
        ["train", corpus, "--fresh", "--jobs", 2],
        ["learn", "spam", one],
        ["forget", SAMPLE / "ham" / "choir.eml"],
        ["prune", "--keep", 30],
        ["import", backup],
    ]

    def reset():
        shutil.rmtree(victim, ignore_errors=True)
        shutil.copytree(model, victim)

    def seen_then_rebuilt():
        seen = verdicts(victim, UNSEEN)
        train(victim)
        assert contents(victim).keys() >= {"tables", LEDGER}
        return seen, tables(victim)

    reset()
    old, killed = seen_then_rebuilt(), 0
    for arguments in commands[: max(tries // 2, 1)]:
        reset()
        start = time.monotonic()
        spamnb(*arguments, "--model", victim)
        duration, new = time.monotonic() - start, seen_then_rebuilt()
        for attempt in range(max(tries // len(commands), 2)):
            reset()
            with started(*arguments, "--model", victim) as writer:
                if attempt % 2:
                    while writer.poll() is None and not any(victim.glob("*.spamnb-new")):
                        pass
                time.sleep(chance.uniform(0, 0.004 if attempt % 2 else duration))
            killed += writer.returncode == -signal.SIGKILL
            seen, rebuilt = seen_then_rebuilt()
            assert (seen, rebuilt) in (old, new, (old[0], new[1])), arguments
    assert killed


def test_a_kill_leaves_the_old_model_or_the_new(model, large_corpus, tmp_path):
    kill_at_random(model, large_corpus, tmp_path, 4)


@pytest.mark.soak
def test_two_hundred_kills(model, large_corpus, tmp_path):
    kill_at_random(model, large_corpus, tmp_path, 200)


@pytest.mark.parametrize("victim", ["trainer", "one worker", "both workers"])
def test_a_kill_ends_the_run_and_leaves_no_worker_behind(model, large_corpus, victim):
    before = tables(model)
    with started("train", "--model", model, large_corpus, "--jobs", 2) as training:
        parent = psutil.Process(training.pid)
        workers = wait_until(lambda: len(found := parent.children()) == 2 and found)
        if victim == "trainer":
            parent.kill()
        else:
            # With nobody to take its result, the first worker to finish stops half-way through it.
            wait_until(lambda: workers[0].io_counters().read_count > 20)
            parent.suspend()
            time.sleep(0.5)
            for worker in workers if victim == "both workers" else workers[:1]:
                worker.kill()
            parent.resume()
        _, errors = training.communicate(timeout=60)
    wait_until(lambda: all(map(has_ended, workers)))
    if victim != "trainer":
        assert training.returncode == os.EX_UNAVAILABLE, errors
        assert errors.count(b"\n") == 1, errors
    assert b"holds 24 ham, 24 spam" in train(model).stdout
    assert tables(model) == before


def test_tables_that_lag_behind_the_ledger_are_rebuilt(model):
    """As after a kill between the commit and the rename."""
    learn(model, "spam", NEW)
    (model / "overlay").rename(model / "overlay.spamnb-new")
    learn(model, "ham", message("ham", 1))
    assert status(model)["messages"] == {"ham": 25, "spam": 25}
    assert contents(model).keys() == {"tables", LEDGER}


def test_a_full_disk_leaves_the_old_model(model, large_corpus):
    def limited(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    before, size = contents(model), (model / LEDGER).stat().st_size
    for done in (
        learn(model, "spam", NEW, preexec_fn=limited(1000), code=os.EX_IOERR),
        train(model, large_corpus, "--fresh", preexec_fn=limited(size), code=os.EX_IOERR),
    ):
        assert b"free space" in done.stderr
    train(model)
    assert contents(model).keys() == before.keys()
    assert tables(model) == before["tables"]


def test_a_read_only_folder_can_be_read_and_not_written(model):
    def run(*arguments, stdin=b""):
        # Root is bound by file modes only once it gives up the power to override them.
        bound = [need("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if is_root else []
        command = [*bound, SPAMNB, *arguments, "--model", model]
        return subprocess.run(command, input=stdin, capture_output=True)

    before, is_root = contents(model), os.geteuid() == 0
    model.chmod(0o500)
    for arguments, data in writers(model)[:3]:
        done = run(*arguments, stdin=data)
        assert done.returncode == os.EX_NOPERM, done.stderr
    assert [run(name, stdin=NEW).returncode for name in ("classify", "export")] == [0, 0]
    model.chmod(0o700)
    assert contents(model) == before


def test_a_new_model_is_private_whatever_the_umask(tmp_path):
    model = tmp_path / "new"
    train(model, SAMPLE, umask=0)
    learn(model, "spam", NEW, umask=0)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [model, *model.iterdir()]}
    assert modes == {"new": 0o700, "tables": 0o600, "overlay": 0o600, LEDGER: 0o600}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write another user's model")
def test_root_leaves_owner_and_mode_as_they_were(model):
    def owners():
        found = {path.name: path.stat() for path in model.iterdir()}
        return {name: (s.st_uid, s.st_gid, stat.S_IMODE(s.st_mode)) for name, s in found.items()}

    for path in [model, *model.iterdir()]:
        os.chown(path, 1234, 4321)
    (model / "tables").chmod(0o640)
    before = owners()
    learn(model, "spam", NEW)
    assert owners() == before | {"overlay": before["tables"]}
    spamnb("prune", "--keep", 40, "--model", model)
    train(model, SAMPLE, "--fresh")
    assert owners() == before


DAMAGE = {
    "a flipped byte": lambda path: flip(path, -20),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: path.write_bytes(b""),
}


@pytest.mark.parametrize(
    ("name", "damage", "writer"),
    [
        ("tables", "a flipped byte", ["train"]),
        ("tables", "cut short", ["learn", "spam", UNSEEN / "spam-prize.eml"]),
        ("tables", "emptied", ["prune", "--keep", 100]),
        ("overlay", "a flipped byte", ["forget", UNSEEN / "ham-meeting.eml"]),
    ],
)
def test_damaged_tables_are_not_scored_from_and_the_next_writer_rebuilds_them(
    model, name, damage, writer
):
    learn(model, "spam", KNOWN)
    DAMAGE[damage](model / name)
    done = spamnb("classify", "--model", model, stdin=KNOWN, code=os.EX_DATAERR)
    assert not done.stdout
    assert b"run `spamnb train`" in done.stderr
    spamnb(*writer, "--model", model)
    assert verdicts(model, stdin=KNOWN)[0]["verdict"] == "spam"


@pytest.mark.parametrize("damage", ["cut short", "emptied", "overwritten", "removed"])
def test_a_damaged_ledger_is_reported_and_never_reset(model, damage):
    more = {"overwritten": lambda path: flip(path, 3), "removed": os.unlink}
    (DAMAGE | more)[damage](model / LEDGER)
    before = contents(model)
    for arguments in (["train", SAMPLE, "--fresh"], ["learn", "spam"], ["export"]):
        done = spamnb(*arguments, "--model", model, stdin=NEW, code=os.EX_DATAERR)
        assert b"restore it from a backup" in done.stderr
    assert contents(model) == before
    assert len(verdicts(model, UNSEEN)) == 6


@pytest.mark.parametrize(
    "text",
    [token_key(b"the").to_bytes(KEY_BYTES, "little"), b"learnedham", b'"threshold": 4'],
    ids=["bag", "label", "setting"],
)
def test_damage_inside_a_row_is_neither_fitted_nor_exported(model, tmp_path, text):
    train(model, "--threshold", 4)
    data = (model / LEDGER).read_bytes()
    assert text in data
    (model / LEDGER).write_bytes(data.replace(text, text[:-1] + b"5"))
    before = tables(model)
    train(model, "--alpha", 0.5, code=os.EX_DATAERR)
    spamnb("export", "--model", model, tmp_path / "backup", code=os.EX_DATAERR)
    assert b"ledger.sqlite is damaged" in spamnb("status", "--model", model, code=65).stderr
    assert tables(model) == before
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("kind", ["overlay", "tables", "text", "database", "version 1"])
def test_another_programs_files_are_refused_and_left_alone(tmp_path, kind):
    if kind in ("database", "version 1"):
        with closing(sqlite3.connect(tmp_path / LEDGER)) as other:
            other.execute("CREATE TABLE accounts (name)")
            other.execute(f"PRAGMA user_version = {int(kind == 'version 1')}")
    else:
        write(tmp_path / (LEDGER if kind == "text" else kind), b"my notes\n" * 20)
    before = contents(tmp_path)
    for arguments in (["train", SAMPLE], ["learn", "spam"], ["block", "@pests.example"]):
        done = spamnb(*arguments, "--model", tmp_path, stdin=NEW, code=os.EX_DATAERR)
        assert b"is not spamnb's" in done.stderr
    assert contents(tmp_path) == before


def memory_limit(megabytes):
    return partial(resource.setrlimit, resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


@pytest.mark.parametrize("megabytes", [60, 90, 100, 130])
def test_a_refit_without_the_memory_is_refused_and_changes_nothing(model, megabytes):
    before = exported(model), tables(model)
    limited = memory_limit(megabytes)
    done = spamnb("forget", "--model", model, stdin=KNOWN, code=os.EX_OSERR, preexec_fn=limited)
    assert b"out of memory" in done.stderr
    assert (exported(model), tables(model)) == before


def test_a_small_model_is_refitted_within_dovecots_default_limit(model):
    before = tables(model)
    spamnb("forget", "--model", model, stdin=KNOWN, preexec_fn=memory_limit(256))
    assert tables(model) != before


def test_corrections_hold_when_no_refit_has_the_memory(model, tmp_path):
    limited = memory_limit(100)
    before, raws = tables(model), messages("ham", 31)
    learn(model, "spam", mbox(raws[:30]), preexec_fn=limited)
    learn(model, "spam", raws[30], preexec_fn=limited)
    assert tables(model) == before
    assert {each["verdict"] for each in verdicts(model, "-", stdin=mbox(raws))} == {"spam"}
    learn(model, "spam", NEW)
    assert contents(model).keys() == {"tables", LEDGER}
    assert status(model)["corrections"] == 32


def test_a_large_model_that_is_only_corrected_is_refitted_in_the_background(large_model, tmp_path):
    train(large_model, "--ham", write(tmp_path / "more", mbox(messages("ham", 400, 1000))))
    before = tables(large_model)
    for start in range(2000, 2240, 20):
        learn(large_model, "spam", mbox(messages("spam", 20, start)))
    wait_until(lambda: tables(large_model) != before)
    assert b"1090 spam" in train(large_model).stdout


def test_forget_succeeds_without_the_room_to_rewrite_the_ledger(model, monkeypatch):
    class Full(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement == "VACUUM":
                raise sqlite3.OperationalError("database or disk is full")
            return super().execute(statement, *values)

    with monkeypatch.context() as full:
        full.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Full))
        assert forget(str(model), [digest(KNOWN)]) == 1
    assert b"rewritetrue" in (model / LEDGER).read_bytes()
    assert b"23 ham" in train(model).stdout
    assert b"rewritetrue" not in (model / LEDGER).read_bytes()


def test_a_newer_format_is_refused_and_left_alone(model):
    commands, good = writers(model), tables(model)
    flip(model / "tables", 14)
    assert b"upgrade" in spamnb("classify", "--model", model, UNSEEN, code=os.EX_CONFIG).stderr
    train(model)  # the ledger's format shows that this was only damage
    assert tables(model) == good

    with closing(sqlite3.connect(model / LEDGER)) as ledger:
        ledger.execute("PRAGMA user_version = 99")
    before = contents(model)
    for arguments, data in commands:
        done = spamnb(*arguments, "--model", model, stdin=data, code=os.EX_CONFIG)
        assert b"upgrade spamnb" in done.stderr
    assert contents(model) == before
