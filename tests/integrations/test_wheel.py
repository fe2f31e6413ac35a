import shutil

from spamnb.cli.commands.recipe import PROGRAMS
from tests.integrations.recipes import HAM, SPAM, make_maildir, recipe, run
from tests.support import SAMPLE


def test_the_wheel_runs_outside_the_checkout(installed, tmp_path):
    away = {"cwd": tmp_path, "env": {"HOME": str(tmp_path)}}
    found = run(
        installed.with_name("python"), "-c", "import spamnb; print(spamnb.__file__)", **away
    )
    assert found.stdout.startswith(bytes(installed.parent.parent))

    run(installed, "train", shutil.copytree(SAMPLE, tmp_path / "corpus"), **away)
    assert run(installed, "classify", stdin=SPAM, **away).stdout.startswith(b"spam\t")
    assert run(installed, "classify", stdin=HAM, **away).stdout.startswith(b"ham\t")
    make_maildir(tmp_path / "Maildir")
    for name in PROGRAMS:
        printed = recipe(name, program=installed, **away)
        assert str(installed) in printed
        assert f"{tmp_path}/.local/share/spamnb" in printed
