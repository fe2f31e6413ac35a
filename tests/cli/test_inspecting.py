"""status, tokens and explain."""

import json
import re

import pytest

from tests.cli.helpers import HAM, SAMPLE_SIZES, SPAM, mbox, one_line
from tests.support import mail, spamnb, status, verdicts


def test_status_shows_the_model(sample_model):
    facts = status(sample_model)
    assert (facts["path"], facts["messages"]) == (str(sample_model), SAMPLE_SIZES)
    text = spamnb("status", "--model", sample_model).stdout.decode()
    for part in (facts["path"], facts["method"], "{ham} ham, {spam} spam".format(**SAMPLE_SIZES)):
        assert part in text


def test_tokens_cover_headers_decoded_text_html_and_urls():
    raw = mail(
        '<p>Caf=C3=A9 bar<b></b>gain <a href=3D"https://shop.example/">here</a></p>',
        subject="=?utf-8?q?Winner?=",
        Content_Type="text/html; charset=utf-8",
        Content_Transfer_Encoding="quoted-printable",
    )
    tokens = set(spamnb("tokens", stdin=raw).stdout.decode().splitlines())
    assert {"subject:winner", "café", "bargain", "url:shop.example"} <= tokens


def test_one_message_of_a_mailbox_is_named_by_number(tmp_path):
    (box := tmp_path / "two.mbox").write_bytes(mbox(SPAM, HAM))
    assert spamnb("tokens", f"{box}:2").stdout == spamnb("tokens", HAM).stdout
    assert "several messages" in one_line(spamnb("tokens", box, code=64))
    assert "no message 3" in one_line(spamnb("tokens", f"{box}:3", code=66))


@pytest.mark.parametrize("method", ["weighted", "bernoulli", "multinomial"])
def test_the_parts_of_an_explanation_add_up(model, method):
    spamnb("train", "--method", method, "--model", model)
    told = json.loads(spamnb("explain", "--json", "--top", 10**6, "--model", model, SPAM).stdout)
    # With every token shown there is no rest to hide a wrong share in.
    total = told["constant"] + sum(token["contribution"] for token in told["tokens"])
    assert total == pytest.approx(verdicts(model, SPAM)[0]["log_odds"])


def test_the_printed_explanation_adds_up(sample_model):
    text = spamnb("explain", "--top", 3, "--model", sample_model, SPAM).stdout.decode()
    *parts, total = map(float, re.findall(r"^ *([+-]\d+\.\d{3})  ", text, re.MULTILINE))
    assert text.startswith("spam:") and len(parts) == 3 + 3 + 2
    assert sum(parts) == pytest.approx(total, abs=0.005)
