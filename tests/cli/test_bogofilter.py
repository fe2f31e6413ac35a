import re
import select
import shutil
import socket
import subprocess

import pytest

from spamnb.stores.reading import BATCH_BYTES
from tests.cli.helpers import (
    HAM,
    HEAVY,
    SAMPLE_SIZES,
    SPAM,
    contents,
    imported_by,
    mbox,
    one_line,
    sample,
)
from tests.support import BIN, SAMPLE, SPAMNB, mail, need, status, verdicts

OURS = BIN / "spamnb-bogofilter"
# Both filters have learned these two, so they agree on them.
KNOWN_SPAM, KNOWN_HAM = SAMPLE / "spam" / "loan.eml", SAMPLE / "ham" / "choir.eml"


def run(folder, *arguments, stdin=b"", code=0, program=OURS):
    command = [program, "-C", "-d", folder, *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120)
    assert code is None or done.returncode == code, (done.returncode, done.stderr)
    return done


@pytest.fixture(scope="module")
def word_list(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bogofilter")
    for flag, label in (("-s", "spam"), ("-n", "ham")):
        run(folder, flag, "-B", *sample(label), program=need("bogofilter"))
    return folder


def _shape(output, fixed_digits):
    output = re.sub(rb"version=[\w.]+", b"version=V", output)
    if fixed_digits:
        return re.sub(rb"\d", b"0", output)
    return re.sub(rb" [01-9][\d.e-]*\n", b" N\n", output)


_INPUTS = {
    "spam": ([], KNOWN_SPAM.read_bytes()),
    "ham": (["-I", KNOWN_HAM], b""),
    "mbox": (["-M"], mbox(KNOWN_HAM, KNOWN_SPAM)),
    "paths": (["-B", KNOWN_SPAM, KNOWN_HAM], b""),
    "list": (["-b"], f"{KNOWN_HAM}\n{KNOWN_SPAM}\n".encode()),
}


@pytest.mark.parametrize("source", _INPUTS)
@pytest.mark.parametrize("flags", ["--unicode=yes", "-ev", "-t", "-T", "-TT"])
def test_output_and_exit_code_are_shaped_as_bogofilters(sample_model, word_list, flags, source):
    arguments, stdin = _INPUTS[source]
    ours = run(sample_model, flags, *arguments, stdin=stdin, code=None)
    real = run(word_list, flags, *arguments, stdin=stdin, code=None, program=need("bogofilter"))
    assert (ours.returncode, ours.stderr) == (real.returncode, b"")
    assert _shape(ours.stdout, flags != "-T") == _shape(real.stdout, flags != "-T")


@pytest.mark.parametrize("flags", [["-p"], ["--passthrough", "--ham-true"]])
def test_passing_through_adds_bogofilters_header(sample_model, word_list, flags):
    raw = KNOWN_HAM.read_bytes()
    ours = run(sample_model, *flags, stdin=b"x-bogosity: Spam\n" + raw, code=None)
    real = run(word_list, *flags, stdin=raw, code=None, program=need("bogofilter"))
    header, _, rest = ours.stdout.partition(b"\n")
    assert (ours.returncode, rest, ours.stderr) == (real.returncode, raw, b"")
    assert _shape(header, True) == _shape(re.search(rb"X-Bogosity.*", real.stdout)[0], True)


def test_spamicity_is_the_probability_of_classify(sample_model):
    spamicity = float(run(sample_model, "-TT", "-I", SPAM).stdout)
    assert spamicity == pytest.approx(verdicts(sample_model, SPAM)[0]["probability"], abs=1e-15)


def test_with_no_model_mail_still_passes_but_a_verdict_is_an_error(tmp_path):
    done = run(tmp_path, "-p", "-e", stdin=mail())
    assert done.stdout.startswith(b"X-Bogosity: Unsure, tests=bogofilter, spamicity=0.500000,")
    assert done.stdout.endswith(mail()) and done.stderr == b""
    run(tmp_path, "-p", stdin=mail(), code=2)
    for flags in ("-e", "-Tb"):
        assert "no model" in one_line(run(tmp_path, flags, stdin=mail(), code=3))


def test_a_crash_exits_3(sample_model, site):
    (site / "xxhash.py").write_text("raise KeyError")
    assert "internal error" in one_line(run(sample_model, stdin=mail(), code=3))


@pytest.mark.parametrize("flags", ["-u", "-o0.9", "--robs=1", "-sn", "-pM", "-ps"])
def test_what_is_not_supported_exits_3_and_says_so(sample_model, flags):
    assert "not supported" in one_line(run(sample_model, flags, stdin=mail(), code=3))


@pytest.mark.parametrize("flags", ["-I", "-I missing", "-B", "-B missing", "stray", "-s"])
def test_bad_input_exits_3(model, flags):
    one_line(run(model, *flags.split(), code=3))


def test_version_and_help_need_no_model(tmp_path):
    assert re.match(rb"spamnb-bogofilter version \d", run(tmp_path, "-V").stdout)
    assert b"--register-spam" in run(tmp_path, "--help").stdout


def test_each_path_gets_one_answer_before_the_next_is_sent(sample_model, tmp_path):
    (empty := tmp_path / "empty").touch()
    (two := tmp_path / "two").write_bytes(mbox(HAM, HAM))
    wanted = {SPAM: "S", tmp_path / "missing": "U", empty: "U", two: "H", HAM: "H"}
    command = [OURS, "-d", sample_model, "-T", "-b"]
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for path, letter in wanted.items():
            process.stdin.write(f"{path}\n".encode())
            assert select.select([process.stdout], [], [], 60)[0]
            answer = process.stdout.read(4096).decode()
            assert re.fullmatch(rf"{re.escape(str(path))} {letter} \S+\n", answer)
    assert process.returncode == 1


def test_a_file_name_cannot_forge_an_answer(sample_model, tmp_path):
    path = shutil.copy(SPAM, tmp_path / "a H 0\n\x1b[2J")
    assert run(sample_model, "-TB", path).stdout.decode().removesuffix("\n").isprintable()


def test_workers_keep_a_large_mbox_in_order(sample_model, tmp_path):
    (padded := tmp_path / "padded").write_bytes(SPAM.read_bytes() + b"\n" * (BATCH_BYTES // 2))
    (box := tmp_path / "large.mbox").write_bytes(mbox(*[HAM, padded] * 9))
    assert run(sample_model, "-tM", "-I", box).stdout.split()[::2] == [b"H", b"S"] * 9
    assert run(sample_model, "-tMB", box).stdout.split()[::2] == [b"H", b"S"] * 9


def test_registering_alone_makes_a_working_model(tmp_path):
    folder = tmp_path / "new"
    done = run(folder, "-sv", stdin=mbox(*sample("spam")))
    assert re.fullmatch(rb"# \d+ words, %d messages\n" % SAMPLE_SIZES["spam"], done.stderr)
    assert run(folder, "-T", "-I", SPAM, code=2).stdout == b"U 0.5\n"
    *most, last = sample("ham")
    run(folder, "-n", "-b", stdin="\n".join(map(str, most)).encode())
    for _ in range(2):
        run(folder, "--register-ham", "--unicode=yes", stdin=last.read_bytes())
    assert status(folder)["messages"] == SAMPLE_SIZES
    assert run(folder, "-tB", HAM, SPAM).stdout.split()[::2] == [b"H", b"S"]


def test_corrections_take_effect_and_can_be_undone(model):
    run(model, "-Ns", "-I", HAM)
    run(model, "-I", HAM, code=0)
    run(model, "-Sn", "-I", HAM)
    run(model, "-I", HAM, code=1)
    assert status(model)["messages"] == SAMPLE_SIZES | {"ham": SAMPLE_SIZES["ham"] + 1}
    run(model, "-N", "-I", HAM)
    assert status(model)["messages"] == SAMPLE_SIZES


def test_mail_can_be_registered_from_a_socket(model):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(SPAM.read_bytes())
        ours.shutdown(socket.SHUT_WR)
        subprocess.run([OURS, "-d", model, "-s"], stdin=theirs, check=True)
    assert status(model)["messages"]["spam"] == SAMPLE_SIZES["spam"] + 1


def test_a_word_list_in_the_folder_is_left_alone(word_list, tmp_path):
    folder = shutil.copytree(word_list, tmp_path / "shared")
    before = contents(folder)
    run(folder, "-s", "-I", SPAM)
    run(folder, "-pe", "-I", SPAM)
    run(folder, "-S", "-I", SPAM)
    assert "wordlist.db" in before and before.items() < contents(folder).items()


@pytest.mark.parametrize("flags", ["-pe", "-e"])
def test_a_delivery_imports_little_more_than_filter(sample_model, flags):
    imported = imported_by(OURS, flags, "-d", sample_model)
    assert not imported & HEAVY
    assert imported - imported_by(SPAMNB, "filter", "--model", sample_model) <= {
        "getopt",
        "gettext",
    }
