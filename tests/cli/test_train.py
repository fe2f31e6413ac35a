import shutil

import pytest

from tests.cli.helpers import SAMPLE_SIZES, SPAM, contents, imported_by, mbox, on_terminal, sample
from tests.support import SAMPLE, SPAMNB, spamnb, status, verdicts

TOTAL = sum(SAMPLE_SIZES.values())


def _mbox_files(corpus):
    for label in SAMPLE_SIZES:
        (corpus / f"{label}.mbox").write_bytes(mbox(*sample(label)))
    return [corpus]


def _maildirs(corpus):
    for label in SAMPLE_SIZES:
        for part in ("cur", "new", "tmp"):
            (corpus / label / part).mkdir(parents=True)
        for file in sample(label):
            shutil.copy(file, corpus / label / "cur" / f"{file.stem}:2,S")
    return [corpus]


def _named_paths(_):
    return ["--ham", SAMPLE / "ham", *(f"--spam={file}" for file in sample("spam"))]


@pytest.mark.parametrize("layout", [_mbox_files, _maildirs, _named_paths])
def test_every_layout_gives_the_same_model(layout, tmp_path, sample_model):
    (corpus := tmp_path / "corpus").mkdir()
    spamnb("train", *layout(corpus), "--model", tmp_path / "model")
    assert status(tmp_path / "model")["messages"] == SAMPLE_SIZES
    assert verdicts(tmp_path / "model", SPAM) == verdicts(sample_model, SPAM)


def test_the_summary_counts_learned_known_and_skipped(model, tmp_path):
    corpus = shutil.copytree(SAMPLE, tmp_path / "corpus")
    shutil.copy(SPAM, corpus / "spam")
    (corpus / "ham" / "blank.eml").touch()
    summary = spamnb("train", corpus, "--model", model).stdout.decode()
    assert f"Learned 1 message (1 spam); {TOTAL} already known." in summary
    assert "1 skipped: 1 empty." in summary


def test_a_bad_message_is_named_and_the_rest_are_learned(model, tmp_path):
    (junk := tmp_path / "junk").mkdir()
    (junk / "cut.eml.gz").write_bytes(b"\x1f\x8b\x08 cut short")
    shutil.copy(SPAM, junk)
    done = spamnb("train", "--spam", junk, "--model", model)
    assert b"cut.eml.gz" in done.stderr
    assert b"Learned 1 message" in done.stdout


def test_quiet_prints_nothing(model):
    done = spamnb("train", "--quiet", SAMPLE, "--model", model)
    assert done.stdout == done.stderr == b""


def test_the_progress_bar_is_only_for_a_terminal(tmp_path):
    assert b"100%" in on_terminal("stderr", "train", SAMPLE, "--model", tmp_path / "one")
    done = spamnb("train", SAMPLE, "--model", tmp_path / "two")
    assert b"Reading mail" not in done.stdout + done.stderr


def test_one_class_alone_asks_for_the_other(tmp_path):
    model = tmp_path / "model"
    done = spamnb("train", "--spam", "-", "--model", model, stdin=mbox(*sample("spam")))
    assert b"ham is still needed" in done.stderr
    assert verdicts(model, SPAM)[0]["verdict"] == "unsure"
    listing = "\n".join(map(str, sample("ham"))).encode()
    spamnb("train", "--ham", "-", "--model", model, stdin=listing)
    assert verdicts(model, SPAM)[0]["verdict"] == "spam"


def test_settings_stay_with_the_model(model):
    kept = {"method": "multinomial", "alpha": 0.5, "prior": 0.4, "threshold": 9000}
    spamnb("train", *(f"--{name}={value}" for name, value in kept.items()), "--model", model)
    spamnb("train", "--spam", SPAM, "--model", model)
    assert kept.items() <= status(model).items()
    assert verdicts(model, SPAM)[0]["verdict"] == "ham"


def test_a_dry_run_changes_nothing(model):
    before = contents(model)
    assert b"spam" in spamnb("train", "--dry-run", "--spam", SPAM, "--model", model).stdout
    assert contents(model) == before


def test_the_model_is_private(sample_model):
    assert not any(path.stat().st_mode & 0o077 for path in [sample_model, *sample_model.iterdir()])


def test_without_an_option_the_model_is_under_the_data_home(model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("SPAMNB_MODEL", str(model))
    assert str(model).encode() in spamnb("status").stdout
    monkeypatch.delenv("SPAMNB_MODEL")
    assert str(tmp_path / "spamnb").encode() in spamnb("status", code=66).stderr


def test_the_default_method_is_fitted_without_the_wait_for_scipy(tmp_path):
    imported = imported_by(SPAMNB, "train", SAMPLE, "--model", tmp_path / "model")
    assert imported & {"numpy", "scipy"} == {"numpy"}
