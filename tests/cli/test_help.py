"""--help, --version, completion and the man page."""

import os
import subprocess

import click
import pytest

from spamnb import __version__
from spamnb.cli import app
from tests.support import BIN, need, spamnb


def _command(name):
    return app.spamnb.get_command(click.Context(app.spamnb), name)


def test_version():
    assert spamnb("--version").stdout == f"spamnb {__version__}\n".encode()


def test_help_lists_every_command():
    listed = spamnb("--help").stdout.decode()
    assert all(f"\n  {name} " in listed for name in app.COMMANDS)
    assert spamnb(code=64).stderr.decode() == listed


@pytest.mark.parametrize("name", app.COMMANDS)
def test_every_command_has_an_example(name):
    assert f"spamnb {name}" in _command(name).epilog


def test_filter_has_help_too():
    assert b"Examples:" in spamnb("filter", "--help").stdout


def test_the_man_page_renders_every_command_and_option():
    done = subprocess.run(
        [need("man"), "--warnings", "-l", "-"],
        input=spamnb("man").stdout,
        capture_output=True,
        env=os.environ | {"MANWIDTH": "120", "LC_ALL": "C.UTF-8"},
    )
    assert (done.returncode, done.stderr) == (0, b"")
    page = done.stdout.decode()
    assert "find Mail -name '*.eml' | spamnb classify -" in page
    for name in app.COMMANDS:
        section = page.partition(f"\n   {name}\n")[2]
        assert section.lstrip().startswith(f"spamnb {name} ")
        for option in _command(name).params:
            if isinstance(option, click.Option) and not option.hidden:
                assert option.opts[-1] in section


_ASK = {
    "bash": "source ./script; COMP_WORDS=(spamnb train --method bern); COMP_CWORD=3;"
    '_spamnb_completion spamnb; echo "${COMPREPLY[@]}"',
    "zsh": "compdef() { :; }; compadd() { echo ${(P)@[-1]}; }; source ./script;"
    "words=(spamnb train --method bern); CURRENT=4; _spamnb_completion || true",
    "fish": "source ./script; complete -C 'spamnb train --method bern'",
}


@pytest.mark.parametrize("shell", _ASK)
def test_the_shell_completes(shell, tmp_path):
    (tmp_path / "script").write_bytes(spamnb("completion", shell).stdout)
    environment = {"HOME": str(tmp_path), "PATH": f"{BIN}:{os.environ['PATH']}"}
    command = [need(shell), "-c", _ASK[shell]]
    assert subprocess.check_output(command, cwd=tmp_path, env=environment).split() == [b"bernoulli"]
