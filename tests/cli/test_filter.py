import bz2
import gzip
import os
import re
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.scoring.tables import FORMAT
from tests.cli.helpers import FROM_LINE, HAM, HEAVY, SPAM, imported_by, one_line
from tests.support import SPAMNB, mail, spamnb, verdicts

OUR_FIELD = re.compile(rb"X-Spamnb: ([ -~]+)\r?\n")


def stamped(model, raw, *options, leaving=None):
    """The header's value, having checked that all else is the message and nothing was said."""
    done = spamnb("filter", "--model", model, *options, stdin=raw)
    assert done.stderr == b""
    assert OUR_FIELD.sub(b"", done.stdout, count=1) == (raw if leaving is None else leaving)
    return OUR_FIELD.search(done.stdout)[1].decode()


@pytest.mark.parametrize("file", [SPAM, HAM], ids=["spam", "ham"])
def test_the_header_holds_the_verdict_of_classify(sample_model, file):
    wanted = "{verdict}; log-odds={log_odds:+.2f}; probability={probability:.4f}"
    assert stamped(sample_model, file.read_bytes()) == wanted.format(
        **verdicts(sample_model, file)[0]
    )


def test_a_threshold_holds_for_the_call(sample_model):
    assert stamped(sample_model, SPAM.read_bytes(), "--threshold", "1000").startswith("ham;")


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_the_header_follows_a_from_line_in_the_messages_line_ending(sample_model, newline):
    raw = mail(b"\xff\0 Hello\n\n" + FROM_LINE + b"To: x\nno last newline").replace(b"\n", newline)
    output = spamnb("filter", "--model", sample_model, stdin=FROM_LINE + raw).stdout
    pattern = re.escape(FROM_LINE) + rb"X-Spamnb: [ -~]+" + newline + re.escape(raw)
    assert re.fullmatch(pattern, output)


def test_forged_headers_are_removed_and_do_not_count(sample_model):
    clean = SPAM.read_bytes() + b"X-Spamnb: in the body\n"
    forged = b"x-SPAMNB: ham;\n\tfolded\n" + clean.replace(b"\n\n", b"\nX-Spamnb : ham\n\n", 1)
    assert stamped(sample_model, forged, leaving=clean) == stamped(sample_model, clean)


_PIECES = [FROM_LINE, b"\n", b"\r\n", b"\r", b"\t", b"Subject: ", b"=?utf-8?b?", b"--b", b"<a "]
_PIECES += [b"Content-Type: multipart/mixed; boundary=b\n", b"Content-Type: text/html\n"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(_PIECES) | st.binary(max_size=12), max_size=20).map(b"".join))
def test_any_bytes_come_through_whole(sample_model, raw):
    assert re.match(r"(spam|ham|unsure); (?!reason=internal)", stamped(sample_model, raw))


def _remove(tables):
    tables.unlink()


def _damage(tables):
    tables.write_bytes(tables.read_bytes()[:200])


def _make_newer(tables):
    data = tables.read_bytes()
    tables.write_bytes(data[:14] + (FORMAT + 1).to_bytes(2, "little") + data[16:])


def _make_unreadable(tables):
    tables.unlink()
    tables.symlink_to(tables)


def _ask_for_more_mail(tables):
    spamnb("train", "--min-messages", "1000", "--model", tables.parent)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (_remove, "no-model"),
        (_damage, "damaged-model"),
        (_make_newer, "newer-model"),
        (_make_unreadable, "unreadable-model"),
        (_ask_for_more_mail, "too-little-training"),
    ],
)
def test_a_fault_in_the_model_delivers_as_unsure(model, site, spoil, reason):
    spoil(model / "tables")
    assert stamped(model, SPAM.read_bytes()).startswith(f"unsure; reason={reason};")
    (logged,) = (site / "syslog").read_text().splitlines()
    assert reason in logged


def test_mail_past_the_size_limit_delivers_as_unsure(sample_model):
    raw = mail(b"x" * (MAX_MESSAGE_BYTES + (3 << 20)))
    header, _, rest = spamnb("filter", "--model", sample_model, stdin=raw).stdout.partition(b"\n")
    assert header.startswith(b"X-Spamnb: unsure; reason=unreadable-mail;")
    whole = rest == raw  # outside the assert, which would print both
    assert whole


def test_a_noisy_broken_library_delivers_as_unsure(sample_model, site):
    (site / "xxhash.py").write_text("import os; os.write(2, b'noise'); raise KeyError")
    assert stamped(sample_model, SPAM.read_bytes()).startswith("unsure; reason=internal-error;")


@pytest.mark.parametrize(
    "arguments",
    ["filter --bad", "filter --model", "filter --threshold x", "filter path", "--model m filter"],
)
def test_a_bad_option_exits_75(arguments):
    one_line(spamnb(*arguments.split(), stdin=mail(), code=75))


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "<&-", "0>/dev/null"])
def test_a_failed_read_or_write_exits_75(sample_model, redirection):
    command = ["sh", "-c", f'"$0" filter --model "$1" {redirection}', SPAMNB, sample_model]
    done = subprocess.run(command, input=mail(), capture_output=True)
    assert done.returncode == 75
    one_line(done)


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_standard_error_is_not_needed(sample_model, redirection):
    command = ["sh", "-c", f'"$0" filter --model "$1" {redirection}', SPAMNB, sample_model]
    output = subprocess.check_output(command, input=SPAM.read_bytes())
    assert output.startswith(b"X-Spamnb: spam;") and output.endswith(SPAM.read_bytes())


def test_a_reader_that_left_exits_75(sample_model):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([SPAMNB, "filter", "--model", sample_model], input=mail(), stdout=writer)
    os.close(writer)
    assert done.returncode == 75


def test_no_environment_is_needed(sample_model):
    done = spamnb("filter", "--model", sample_model, stdin=SPAM.read_bytes(), env={})
    assert done.stdout.startswith(b"X-Spamnb: spam;")


@pytest.mark.parametrize("command", ["filter", "classify"])
def test_a_delivery_imports_nothing_heavy(sample_model, command):
    imported = imported_by(SPAMNB, command, "--model", sample_model)
    assert "xxhash" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize(
    "wrapped",
    [gzip.compress, bz2.compress, lambda raw: b"%d\n%b<plist/>" % (len(raw), raw)],
    ids=["gzip", "bzip2", "emlx"],
)
def test_a_wrapped_message_scores_as_in_classify(sample_model, wrapped):
    raw = SPAM.read_bytes()
    assert stamped(sample_model, wrapped(raw)) == stamped(sample_model, raw)
