import os

import pytest

from tests.cli.helpers import SPAM, on_terminal
from tests.support import mail, spamnb, verdicts

CONTROLS = "\x1b[2J\x07\r\x9b\u202e"
NAME = f"a{CONTROLS}\n\t" + os.fsdecode(b"\xff.eml")


def _is_plain(output):
    return output.decode().replace("\n", "").replace("\t", "").isprintable()


@pytest.fixture
def odd_file(tmp_path):
    raw = mail(
        f"word{CONTROLS}word http://a{CONTROLS}.example/{CONTROLS}",
        subject=f"=?utf-8?q?a=1B[2Jb?= c{CONTROLS}d",
        Content_Type=f'text/plain; charset=utf-8; name="a{CONTROLS}.exe"',
    )
    (tmp_path / NAME).write_bytes(raw)
    return tmp_path / NAME


@pytest.mark.parametrize("command", ["classify", "tokens", "train --spam"])
def test_control_characters_never_reach_the_output(model, odd_file, command):
    done = spamnb(*command.split(), odd_file, "--model", model)
    assert done.stdout and _is_plain(done.stdout + done.stderr)


def test_nor_do_learned_ones(model, odd_file):
    spamnb("learn", "spam", odd_file, "--model", model)
    assert _is_plain(spamnb("explain", "--top", 1000, odd_file, "--model", model).stdout)


def test_a_file_name_cannot_add_lines_or_columns(sample_model, odd_file):
    output = spamnb("classify", odd_file, "--model", sample_model).stdout
    assert (output.count(b"\n"), output.count(b"\t")) == (1, 2)
    assert verdicts(sample_model, odd_file)[0]["source"] == str(odd_file)


@pytest.mark.parametrize("arguments", [["tokens", NAME], ["status", "--model", NAME], [NAME]])
def test_errors_escape_what_they_quote(tmp_path, arguments):
    error = spamnb(*arguments, code=None, cwd=tmp_path).stderr
    assert _is_plain(error) and error.count(b"\n") == 1


@pytest.mark.parametrize("command", ["classify", "explain"])
def test_colour_is_only_for_a_terminal(sample_model, monkeypatch, command):
    arguments = command, SPAM, "--model", sample_model
    assert b"\x1b[31mspam" in on_terminal("stdout", *arguments)
    assert b"\x1b" not in spamnb(*arguments).stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b" not in on_terminal("stdout", *arguments)
