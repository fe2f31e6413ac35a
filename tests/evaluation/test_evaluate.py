import json
import os
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from spamnb.training.settings import METHODS
from tests.evaluation.mailboxes import text, write_corpus
from tests.support import SAMPLE, mail, spamnb, verdicts


def evaluated(*arguments):
    return json.loads(spamnb("evaluate", "--json", *arguments).stdout)


@pytest.mark.parametrize("settings", [[], ["--method", "bernoulli", "--max-vocabulary", "70"]])
def test_the_figures_are_those_of_train_and_classify(tmp_path, settings):
    paths, model, real = write_corpus(tmp_path / "corpus", 200), tmp_path / "model", []
    # Only the last three slices follow 70 messages of each class.
    settings = [*settings, "--min-messages", "70"]
    for cut in (140, 160, 180):
        named = [word for path in paths[:cut] for word in (f"--{path.parent.name}", path)]
        spamnb("train", "--model", model, *named, *settings)
        real += verdicts(model, *paths[cut : cut + 20])
    result = evaluated(tmp_path / "corpus", "--order", "name", "--mistakes", "60", *settings)

    labels = [Path(each["source"]).parent.name for each in real]
    pairs = Counter(zip(labels, (each["verdict"] for each in real), strict=True))
    assert result["confusion"] == {
        label: {verdict: pairs[label, verdict] for verdict in ("ham", "spam")}
        for label in ("ham", "spam")
    }
    assert result["ham_lost"]["messages"] == pairs["ham", "spam"]
    assert result["spam_missed"]["messages"] == pairs["spam", "ham"]
    area = roc_auc_score(labels, [each["log_odds"] for each in real])
    assert result["one_minus_roca_percent"] == pytest.approx(100 * (1 - area), abs=1e-9)
    wrong = {
        each["source"]: each["log_odds"]
        for each, label in zip(real, labels, strict=True)
        if each["verdict"] != label
    }
    assert wrong
    listed = {each["source"]: each["log_odds"] for each in result["worst_mistakes"]}
    assert listed == pytest.approx(wrong)


def test_it_prints_every_table_and_touches_no_model(model, tmp_path):
    before = {path: path.read_bytes() for path in model.iterdir()}
    printed = spamnb("evaluate", SAMPLE, "--model", model).stdout.decode()
    for part in ("Confusion", "precision", "ham lost", "confidence", "(1-ROCA)%", "Thresholds"):
        assert part in printed
    assert {path: path.read_bytes() for path in model.iterdir()} == before
    assert not os.path.exists(os.environ["SPAMNB_MODEL"])


def test_mislabelled_mail_heads_the_mistakes(tmp_path):
    write_corpus(tmp_path, 80)
    misfiled = tmp_path / "ham" / "misfiled.eml"
    misfiled.write_bytes(mail(" ".join(f"spam{a}{b}" for a in "abcdefgh" for b in "abcd")))
    worst = evaluated(tmp_path)["worst_mistakes"][0]
    assert worst["source"] == str(misfiled)
    assert (worst["sender"], worst["subject"]) == ("sender@example.com", "A note")
    assert b"sender@example.com  A note " in spamnb("evaluate", tmp_path).stdout


def test_further_classes_and_the_unsure_band(tmp_path):
    write_corpus(tmp_path, 120, ["ham", "spam", "work", "unnamed"])
    result = evaluated(tmp_path, "--class", "work", "--unsure-above", "-1", "--folds", "3")
    assert result["messages"] == {"ham": 30, "spam": 30, "work": 30}
    assert list(result["confusion"]["work"]) == ["ham", "spam", "work", "unsure"]
    assert result["ham_lost"]["total"] == 60
    work = result["confusion"]["work"]
    assert work["work"] > work["ham"] + work["spam"]
    assert work["unsure"] > 0
    assert result["classes"]["work"]["recall"] == work["work"] / 30


def test_any_number_of_workers_gives_the_same_figures(tmp_path):
    write_corpus(tmp_path, 520)
    arguments = tmp_path, "--folds", "4", "--method", "multinomial", "--jobs"
    assert evaluated(*arguments, 1) == evaluated(*arguments, 2)


@pytest.mark.parametrize(
    ("size", "labels", "arguments", "code", "remedy"),
    [
        (30, ["ham"], [], os.EX_DATAERR, "--spam PATH"),
        (6, ["ham", "spam"], [], os.EX_DATAERR, "--min-messages"),
        (2, ["ham", "spam"], ["--order", "name"], os.EX_DATAERR, "--min-messages"),
        (30, ["ham", "spam"], ["--order", "date", "--folds", "3"], os.EX_USAGE, "leave one out"),
        (30, ["ham", "spam"], ["--report", "absent/page.html"], os.EX_USAGE, "--report"),
        (30, ["ham", "spam"], ["--report", "ham"], os.EX_USAGE, "--report"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, size, labels, arguments, code, remedy):
    write_corpus(tmp_path, size, labels)
    done = spamnb("evaluate", tmp_path, *arguments, code=code, cwd=tmp_path)
    (line,) = done.stderr.decode().splitlines()
    assert remedy in line
    assert not done.stdout


def test_a_tiny_corpus_is_compared_as_far_as_it_can_be(tmp_path):
    write_corpus(tmp_path, 6)
    result = evaluated(tmp_path, "--min-messages", "1", "--folds", "50", "--compare")
    assert (result["scored"], list(result["methods"])) == (6, list(METHODS))
    assert "too little mail" in result["notes"][0]


def test_compare_agrees_with_each_method_alone():
    compared = evaluated(SAMPLE, "--folds", "3", "--compare")
    alone = evaluated(SAMPLE, "--folds", "3", "--method", "gaussian")
    assert compared["methods"]["gaussian"].items() <= alone.items()
    sweep, curve = compared["alpha_sweep"], compared["learning_curve"]
    assert len(curve["one_minus_roca_percent"]["logistic regression"]) == len(curve["at"]) > 1
    # The whole training part at the default alpha is a point of both.
    at_laplace = sweep["one_minus_roca_percent"]["multinomial"][sweep["at"].index(1)]
    assert at_laplace == curve["one_minus_roca_percent"]["multinomial"][-1]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_report_is_private_self_contained_and_shows_names_as_text(tmp_path):
    write_corpus(tmp_path / "corpus", 80)
    name = os.fsdecode(b"<img src=x>&amp;\x1b\xff.eml")
    (tmp_path / "corpus" / "spam" / name).write_bytes(
        mail(text("ham", "misfiled") + " hamaa hamab")
    )
    report = tmp_path / "report.html"
    done = spamnb(
        "evaluate", tmp_path / "corpus", "--mistakes", 80, "--compare", "--report", report
    )
    page, shown = Page(report), r"<img src=x>&amp;\x1b\udcff.eml"
    assert shown in page.text
    assert shown in done.stdout.decode()
    assert report.stat().st_mode & 0o777 == 0o600
    assert page.tags["svg"] == 4
    assert not page.tags.keys() & {"img", "image", "script", "link", "iframe", "a"}
    assert not re.search(r"https?:|url\((?!#)|@import", report.read_text())
    names = [value for key, value in page.attributes if key == "id"]
    assert len(names) == len(set(names))
    assert {value[1:] for key, value in page.attributes if key.endswith("href")} <= set(names)
    for title in ("Confusion", "Calibration", "Learning curves", "Alpha sweep", "Worst mistakes"):
        assert title in page.text
    assert re.search(r"tokens for spam\s+tokenweightmessages\s+spam[a-h][a-d]\+", page.text)


def test_a_report_without_matplotlib_fails_before_any_work(tmp_path):
    (tmp_path / "matplotlib.py").write_text("raise ImportError")
    without = {"env": os.environ | {"PYTHONPATH": str(tmp_path)}}
    arguments = "evaluate", tmp_path / "absent", "--report", tmp_path / "report.html"
    assert b" 'matplotlib>=" in spamnb(*arguments, code=os.EX_UNAVAILABLE, **without).stderr
    assert b"Confusion" in spamnb("evaluate", SAMPLE, "--folds", 2, **without).stdout


def test_it_begins_with_a_conclusion_and_advice_that_helps(tmp_path):
    write_corpus(tmp_path / "corpus", 300)
    rash = tmp_path / "corpus", "--threshold", -30
    result, report = evaluated(*rash), tmp_path / "report.html"
    advised = result["recommended_threshold"]
    better = evaluated(tmp_path / "corpus", "--threshold", advised)
    assert better["ham_lost"]["percent"] < result["ham_lost"]["percent"] - 50
    assert better["recommended_threshold"] == advised
    first, second, third, *_ = (
        spamnb("evaluate", *rash, "--report", report).stdout.decode().splitlines()
    )
    assert f"catches {100 - result['spam_missed']['percent']:.1f}% of spam" in first
    assert f"`spamnb train --threshold {advised:g}`" in second
    assert third.startswith("(1-ROCA)% is")
    text = Page(report).text
    assert text.index(first) < text.index(second) < text.index(third) < text.index("Errors at")
