import math
import re

import pytest

from tests.cli.helpers import FROM_LINE, HAM, SPAM, mbox
from tests.support import UNSEEN, spamnb, verdicts


def _pairs(found):
    return [(verdict["verdict"], verdict["source"]) for verdict in found]


def test_a_line_holds_verdict_log_odds_and_source(sample_model):
    lines = spamnb("classify", "--model", sample_model, SPAM, HAM).stdout.decode()
    paths = re.escape(str(SPAM)), re.escape(str(HAM))
    assert re.fullmatch(r"spam\t\+\d+\.\d\d\t%s\nham\t-\d+\.\d\d\t%s\n" % paths, lines)  # noqa: UP031


def test_unseen_mail_is_sorted(sample_model):
    wanted = [(file.name.partition("-")[0], str(file)) for file in sorted(UNSEEN.iterdir())]
    assert _pairs(verdicts(sample_model, UNSEEN)) == wanted


def test_standard_input_scores_as_the_file_does(sample_model):
    (piped,) = verdicts(sample_model, stdin=SPAM.read_bytes())
    assert piped == verdicts(sample_model, SPAM)[0] | {"source": "-"}
    assert piped["probability"] == pytest.approx(1 / (1 + math.exp(-piped["log_odds"])))


def test_standard_input_alone_is_never_split(sample_model):
    assert len(verdicts(sample_model, stdin=mbox(SPAM, HAM))) == 1


def test_only_a_file_with_several_messages_numbers_them(sample_model, tmp_path):
    (two := tmp_path / "two.mbox").write_bytes(mbox(SPAM, HAM))
    (one := tmp_path / "one.eml").write_bytes(FROM_LINE + HAM.read_bytes())
    wanted = [("spam", f"{two}:1"), ("ham", f"{two}:2"), ("ham", str(one))]
    assert _pairs(verdicts(sample_model, two, one)) == wanted


@pytest.mark.parametrize("end", ["\n", "\0"])
def test_a_dash_takes_a_list_of_paths(sample_model, end):
    found = verdicts(sample_model, "-", stdin=f"{SPAM}{end}{HAM}{end}".encode())
    assert _pairs(found) == [("spam", str(SPAM)), ("ham", str(HAM))]


def test_a_dash_takes_an_mbox(sample_model):
    found = verdicts(sample_model, "-", stdin=mbox(SPAM, HAM))
    assert _pairs(found) == [("spam", "-:1"), ("ham", "-:2")]


def test_a_threshold_holds_for_one_call_and_must_be_passed(sample_model):
    log_odds = verdicts(sample_model, SPAM)[0]["log_odds"]
    assert verdicts(sample_model, f"--threshold={log_odds}", SPAM)[0]["verdict"] == "ham"
    assert verdicts(sample_model, "--threshold", "-1000", HAM)[0]["verdict"] == "spam"
    assert verdicts(sample_model, HAM)[0]["verdict"] == "ham"


@pytest.mark.parametrize(
    ("arguments", "code"), [([SPAM], 0), ([HAM], 1), ([HAM, SPAM, HAM], 0), (["-j1", HAM], 1)]
)
def test_the_exit_code_can_carry_the_verdict(sample_model, arguments, code):
    spamnb("classify", "--exit-code", "--model", sample_model, *arguments, code=code)


def test_unsure_exits_2(model):
    spamnb("train", "--unsure-above", "-1000", "--model", model)
    assert spamnb("classify", "--exit-code", "--model", model, HAM, code=2).stdout[:6] == b"unsure"


def test_a_bad_message_does_not_end_the_run(sample_model, tmp_path):
    (bad := tmp_path / "cut.eml.gz").write_bytes(b"\x1f\x8b\x08 cut short")
    done = spamnb("classify", "--model", sample_model, bad, SPAM)
    assert done.stdout.startswith(b"spam\t")
    assert b"cut.eml.gz" in done.stderr
