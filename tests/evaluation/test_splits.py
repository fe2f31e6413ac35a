from pathlib import Path

import numpy as np
import pytest

from spamnb.evaluation.dataset import dataset_of
from spamnb.evaluation.splits import design
from spamnb.parallel.workers import Workers
from spamnb.stores.sources import Sources
from spamnb.training.corpus import read_corpus
from tests.evaluation.mailboxes import text, write_corpus
from tests.support import mail


def planned(folder, order=None, folds=None):
    data = dataset_of(read_corpus(Sources([str(folder)]), workers=Workers(1)))
    return data, design(data, order, folds, 10)


def numbers(data, rows):
    return sorted(int(Path(data.sources[row]).stem) for row in rows)


@pytest.mark.parametrize(
    ("order", "ranks"), [(None, range(199, -1, -1)), ("name", range(200))], ids=["date", "name"]
)
def test_each_slice_is_tested_on_all_before_it(tmp_path, order, ranks):
    write_corpus(tmp_path, 200, day=lambda number, _: -number)
    data, plan = planned(tmp_path, order)
    assert (plan.order, plan.notes) == (order or "date", [])
    assert [(numbers(data, training), numbers(data, test)) for training, test in plan.splits] == [
        (sorted(ranks[:cut]), sorted(ranks[cut : cut + 20])) for cut in range(20, 200, 20)
    ]


def test_folds_are_stratified_and_test_everything_once(tmp_path):
    write_corpus(tmp_path, 80, ["ham", "ham", "ham", "spam"])
    data, plan = planned(tmp_path, folds=4)
    assert [sorted(data.labels[test]) for _, test in plan.splits] == [
        ["ham"] * 15 + ["spam"] * 5
    ] * 4
    assert numbers(data, np.concatenate([test for _, test in plan.splits])) == list(range(80))
    assert all(sorted([*training, *test]) == list(range(80)) for training, test in plan.splits)


@pytest.mark.parametrize("order", ["date", "name", "folds"])
def test_no_text_lies_on_both_sides(tmp_path, order):
    paths = write_corpus(tmp_path, 100)
    for number, path in enumerate(paths[:60]):
        copy = mail(text(path.parent.name, number), "Again", From="other@example.org")
        path.with_name(f"{number + 100}.eml").write_bytes(copy)
    data, plan = planned(tmp_path, order)
    assert len(data.bags) == 160
    for split in [*plan.splits, plan.holdout]:
        training, test = ({number % 100 for number in numbers(data, rows)} for rows in split)
        assert not training & test


def test_short_texts_are_copies_only_under_one_subject(tmp_path):
    write_corpus(tmp_path, 40)
    for number, subject in enumerate(["Minutes", "Minutes", "Photos"], 40):
        raw = mail("See attached", subject, Message_ID=f"<{number}@example.com>")
        (tmp_path / "ham" / f"{number}.eml").write_bytes(raw)
    assert len(set(planned(tmp_path)[0].groups)) == 42


@pytest.mark.parametrize("order", [None, "date"])
def test_undated_mail_is_cut_into_folds(tmp_path, order):
    write_corpus(tmp_path, 200, day=lambda *_: None)
    _, plan = planned(tmp_path, order)
    assert plan.order == "folds"
    assert "no date" in plan.notes[0]


@pytest.mark.parametrize("older", ["ham", "spam"])
def test_classes_from_different_times_roll_side_by_side(tmp_path, older):
    write_corpus(tmp_path, 200, day=lambda number, label: number - 1000 * (label == older))
    data, plan = planned(tmp_path)
    assert "hardly overlap" in plan.notes[0]
    assert [numbers(data, test) for _, test in plan.splits] == [
        list(range(cut, cut + 20)) for cut in range(20, 200, 20)
    ]


def test_slices_before_there_is_enough_to_decide_only_train(tmp_path):
    write_corpus(tmp_path, 50)
    _, plan = planned(tmp_path, "name")
    assert [len(training) for training, _ in plan.splits] == [20, 25, 30, 35, 40, 45]
    assert plan.notes == ["15 left unscored, as too little ham or spam had been learned"]
