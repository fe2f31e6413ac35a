"""Settings that would quietly turn the filter off are reset or refused."""

import os
import shutil

import numpy as np
import pytest

from spamnb.bayes.calibration import fit_calibration
from spamnb.training.settings import Settings
from tests.support import SAMPLE, UNSEEN, spamnb, status


def test_calibrating_resets_a_threshold_of_the_old_scale(model):
    spamnb("train", "--model", model, "--method", "multinomial", "--threshold", 20)
    spamnb("train", "--model", model, "--calibrate")
    assert (status(model)["calibrated"], status(model)["threshold"]) == (True, 2.5)


@pytest.mark.parametrize(
    "options", [("--min-count", 1000), ("--alpha", "1e308"), (SAMPLE, "--class", "Junk")], ids=str
)
def test_settings_that_cannot_work_leave_the_model_alone(model, options):
    before = (model / "tables").read_bytes()
    done = spamnb("train", "--model", model, *options, code=os.EX_USAGE)
    assert done.stderr.count(b"\n") == 1
    assert (model / "tables").read_bytes() == before


def test_status_shows_what_limits_the_vocabulary(model):
    spamnb("train", "--model", model, "--min-count", 2, "--max-vocabulary", 300)
    assert b"each in 2 messages or more, at most 300" in spamnb("status", "--model", model).stdout


def test_words_and_classes_are_taken_as_the_command_takes_them():
    settings = Settings().changed({"vocabulary": ["FREE", "shape:AA"], "classes": "work"})
    assert (settings.vocabulary, settings.classes) == (("free", "shape:AA"), ("work",))


def test_a_class_can_be_dropped(tmp_path):
    corpus, model = shutil.copytree(SAMPLE, tmp_path / "corpus"), tmp_path / "model"
    shutil.copytree(UNSEEN, corpus / "work")
    spamnb("train", corpus, "--class", "work", "--model", model)
    spamnb("train", corpus, "--fresh", "--model", model)
    assert status(model)["messages"]["work"] == 6
    spamnb("train", corpus, "--fresh", "--class", "off", "--model", model)
    assert status(model)["messages"] == {"ham": 24, "spam": 24}


def test_pruning_drops_unlabelled_mail_first(model):
    spamnb("train", "--model", model, "--method", "multinomial", "--unlabelled", UNSEEN)
    assert b"Pruned 6 " in spamnb("prune", "--keep", 48, "--model", model).stdout
    assert status(model)["messages"] == {"ham": 24, "spam": 24}


def _calibrated(scores, labels):
    held_out = np.column_stack([np.zeros(len(scores)), scores])
    return fit_calibration(held_out, np.array(labels)).apply(held_out)[:, 1]


def test_calibration_survives_one_wild_score():
    log_odds = _calibrated([-5.0] * 19 + [5000.0] + [5.0] * 20, [0] * 20 + [1] * 20)
    assert log_odds[0] < -0.5 and log_odds[-1] > 0.5


def test_calibration_never_erases_or_reverses_the_order():
    log_odds = _calibrated([3.0, 2.0, 1.0, -1.0, -2.0, -3.0], [0, 0, 0, 1, 1, 1])
    assert (np.diff(log_odds) < 0).all()
