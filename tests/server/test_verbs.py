import re
import shutil
import zlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spamnb.server.spamd.protocol import spam_header
from tests.server.daemon import HAM, SPAM, body_of, code_of, eventually, lesson, request
from tests.support import SAMPLE, mail, spamnb, status, verdicts

MESSAGES = [
    SPAM,
    HAM,
    HAM.replace(b"\n", b"\r\n"),
    b"From sender@example.com Mon Jan  1 00:00:00 2024\n" + SPAM,
    mail("A forged verdict", X_Spamnb="ham"),
    mail(b"\xff\x00\xfe with no final newline"),
    mail("<p>你好</p>" * 60_000, Content_Type="text/html; charset=utf-8"),
    b"\nNo header.\n\nTwo paragraphs.\n",
    mail(X_Long="a" * (2 << 20)),
]


def filtered(model, raw):
    return spamnb("filter", "--model", model, stdin=raw).stdout


def test_spamc_prints_what_filter_prints(serve, sample_model):
    daemon = serve(sample_model)
    for raw in MESSAGES:
        expected = filtered(sample_model, raw)
        assert daemon.spamc(stdin=raw).stdout == expected
        if b"\0" not in raw:  # spamc itself blanks the body that it puts back, from a NUL on
            assert daemon.spamc("--headers", stdin=raw).stdout == expected
        # Debian's spamc is built without -z.
        compressed = request("PROCESS", zlib.compress(raw), "Compress: zlib")
        assert body_of(daemon.ask(compressed)) == expected


@pytest.mark.parametrize("raw", [b"", b"Subject: no body", b"\x00" * 100])
def test_what_is_hardly_mail_is_filtered_alike(serve, sample_model, raw):
    assert body_of(serve(sample_model).ask(request("PROCESS", raw))) == filtered(sample_model, raw)


def test_each_state_of_the_model_shows_in_the_next_reply(serve, sample_model, tmp_path):
    model = tmp_path / "model"
    daemon, outputs = serve(model), []
    for change in [
        lambda: None,
        lambda: shutil.copytree(sample_model, model),
        lambda: spamnb("learn", "ham", "--model", model, stdin=SPAM),
        lambda: spamnb("learn", "spam", "--model", model, stdin=SPAM),
        lambda: spamnb("train", SAMPLE, "--method", "bernoulli", "--model", model),
        lambda: (model / "tables").write_bytes((model / "tables").read_bytes()[::-1]),
        lambda: shutil.rmtree(model),
    ]:
        change()
        outputs.append(daemon.spamc(stdin=SPAM).stdout)
        assert outputs[-1] == filtered(model, SPAM)
    assert len(set(outputs)) == len(outputs) - 1
    assert b"reason=no-model" in outputs[0]
    assert b"reason=damaged-model" in outputs[-2]


def test_check_symbols_and_reports(serve, sample_model):
    daemon = serve(sample_model)
    for raw, label, code in [(SPAM, "spam", 1), (HAM, "ham", 0)]:
        (verdict,) = verdicts(sample_model, stdin=raw)
        check = daemon.spamc("-c", stdin=raw)
        assert (check.stdout, check.returncode) == (b"%.1f/2.5\n" % verdict["log_odds"], code)
        assert daemon.spamc("-E", stdin=raw).returncode == code
        assert daemon.spamc("-y", stdin=raw).stdout == f"SPAMNB_{label.upper()}".encode()
        report = daemon.spamc("-R", stdin=raw).stdout
        assert f"{label}; log-odds={verdict['log_odds']:+.2f}".encode() in report
        assert len(report.splitlines()) > 5
        assert daemon.spamc("-r", stdin=raw).stdout == (report if code else b"")
    assert daemon.spamc("-K").returncode == 0
    assert daemon.ask(b"SKIP SPAMC/1.5\r\n\r\n") == b""


def test_a_report_is_plain_ascii(serve, model, tmp_path):
    (words := tmp_path / "words").write_text("выигрыш приз meeting")
    raw = mail("выигрыш приз", Content_Type="text/plain; charset=utf-8")
    spamnb("train", "--vocabulary", words, "--model", model, "--spam", "-", stdin=raw)
    report = body_of(serve(model).ask(request("REPORT", raw)))
    assert rb"\u04" in report
    assert re.fullmatch(rb"[ -~\n]+", report)


@pytest.mark.parametrize(
    ("settings", "label"),
    [
        (lambda score: ["--threshold", score - 0.001], "spam"),
        (lambda score: ["--threshold", score + 0.001], "ham"),
        (lambda score: ["--threshold", score + 0.001, "--unsure-above", 0], "unsure"),
        (lambda score: ["--min-messages", 1000], "unsure"),
    ],
)
def test_exims_reading_of_the_reply_is_our_verdict(serve, model, settings, label):
    near = verdicts(model, stdin=SPAM)[0]["log_odds"]
    spamnb("train", SAMPLE, "--model", model, *settings(near))
    reply = serve(model).ask(request("REPORT", SPAM, "User: nobody", version="1.2"))
    found = re.match(rb"SPAMD/1.1 0 EX_OK\r\nSpam: \w+ ; (\S+) / (\S+)\r\n\r\n(\w+)", reply)
    assert found[3].decode() == label
    assert (float(found[1]) >= float(found[2])) == (label == "spam")


@given(st.booleans(), st.floats(allow_nan=False), st.floats(allow_nan=False))
@example(False, 2.46, 2.54)
@example(True, -0.04, -0.049)
@example(False, 1e-5, 0.0)
def test_one_decimal_always_agrees_with_the_verdict(is_spam, log_odds, threshold):
    header = spam_header(is_spam, log_odds, threshold)
    found = re.fullmatch(rb"Spam: (True|False) ; (-?\d+\.\d) / (-?\d+\.\d)\r\n", header)
    assert (found[1] == b"True") == (float(found[2]) >= float(found[3])) == is_spam


def test_tell_learns_once_and_forgets(serve, model):
    daemon, before = serve(model, "--workers", 2), status(model)["messages"]
    for action, says, is_spam in [
        ("ham", b"successfully", 0),
        ("ham", b"already", 0),
        ("forget", b"successfully", 1),
        ("forget", b"already", 1),
    ]:
        assert says in daemon.spamc("-L", action, stdin=SPAM).stdout
        assert daemon.spamc("-c", stdin=SPAM).returncode == is_spam
    assert status(model)["messages"] == before


def test_a_tell_that_makes_no_sense_changes_nothing(serve, model):
    daemon, before = serve(model), status(model)["messages"]
    assert code_of(daemon.ask(lesson("no-such-class", SPAM))) == 65
    assert code_of(daemon.ask(request("TELL", SPAM, "Set: local"))) == 64
    assert code_of(daemon.ask(request("TELL", SPAM, "Message-class: ham", "Set: remote"))) == 64
    assert code_of(daemon.ask(lesson("ham", SPAM, "Remove: local"))) == 64
    assert status(model)["messages"] == before


def test_the_log_has_one_line_a_message_and_none_of_its_text(serve, sample_model):
    daemon = serve(sample_model)
    daemon.ask(request("REPORT", mail("confidential", "confidential"), "User: a\x1b[2J\rb"))
    eventually(lambda: "REPORT" in daemon.log)
    _, line = daemon.log.splitlines()
    assert re.fullmatch(
        r"spamnb: REPORT verdict=\w+ log-odds=\S+ bytes=\d+ ms=\S+ user=\S+ message-id=\S+", line
    )
    assert line.isprintable()
