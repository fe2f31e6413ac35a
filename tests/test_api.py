import doctest
import subprocess
import sys

import pytest

import spamnb
from spamnb import errors
from tests import support
from tests.support import ROOT, SAMPLE, UNSEEN, verdicts

PRIZE = UNSEEN / "spam-prize.eml"


def test_the_documented_examples(tmp_path, monkeypatch):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "api.md").read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "api.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed


@pytest.mark.parametrize(
    ("code", "check"),
    [
        ("import spamnb", "new == {'spamnb'}"),
        (
            "import spamnb; spamnb.open_model(sys.argv[1]).score(b'Subject: hello')",
            "not new & {'numpy', 'scipy', 'click'}",
        ),
    ],
)
def test_only_what_is_used_is_imported(sample_model, code, check):
    script = f"import sys; old = set(sys.modules); {code}; new = set(sys.modules) - old"
    subprocess.run(
        [sys.executable, "-c", f"{script}; assert {check}, new", sample_model], check=True
    )


def test_the_public_names():
    assert [getattr(spamnb, name).__name__ for name in spamnb.__all__] == spamnb.__all__
    assert set(spamnb.__all__) <= set(dir(spamnb))
    assert not hasattr(spamnb, "absent")


def test_it_trains_and_scores_as_the_commands_do(sample_model, tmp_path):
    (expected,) = verdicts(sample_model, PRIZE)
    trained = spamnb.train(spam=SAMPLE / "spam", ham=[SAMPLE / "ham"], model=tmp_path / "model")
    for model in (trained, spamnb.open_model(sample_model)):
        verdict = model.score(PRIZE.read_bytes())
        assert (verdict.label, verdict.log_odds) == (expected["verdict"], expected["log_odds"])
    assert trained.score(PRIZE.read_bytes(), threshold=1000).label == "ham"


def test_a_correction_reaches_the_default_model_at_once(model, monkeypatch):
    monkeypatch.setenv("SPAMNB_MODEL", str(model))
    opened, raw = spamnb.open_model(), PRIZE.read_bytes()
    assert (opened.learn("ham", raw), opened.learn("ham", raw)) == (True, False)
    assert opened.score(raw).label == verdicts(model, PRIZE)[0]["verdict"] == "ham"
    assert opened.messages == support.status(model)["messages"]


def test_mistakes_raise_our_errors(model, tmp_path):
    with pytest.raises(errors.NoModelError):
        spamnb.open_model(tmp_path / "absent")
    with pytest.raises(errors.MissingInputError):
        spamnb.train(tmp_path / "absent", model=model)
    with pytest.raises(errors.UsageError, match="alhpa"):
        spamnb.train(SAMPLE, model=model, alhpa=1)
    with pytest.raises(errors.UsageError):
        spamnb.open_model(model).learn("work", PRIZE.read_bytes())
    with pytest.raises(errors.UnreadableMailError):
        spamnb.open_model(model).score(b"")
