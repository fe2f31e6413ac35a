"""The ways to name mail on a command line."""

import os
import shutil

import pytest

from tests.cli.helpers import one_line
from tests.model.mailboxes import labels, mbox, messages, write
from tests.support import SAMPLE, spamnb, verdicts


def test_a_number_picks_one_message_of_an_mbox(model, tmp_path):
    inbox = write(tmp_path / "Inbox", mbox(messages("ham", 4, start=1)))
    every = verdicts(model, inbox)
    picked = verdicts(model, f"{inbox}:3", f"{inbox}:1", inbox)
    assert picked == [every[2], every[0], *every]
    spamnb("learn", "spam", "--model", model, f"{inbox}:2", f"{inbox}:4")
    spamnb("forget", "--model", model, f"{inbox}:4")
    done = spamnb("learn", "ham", "--model", model, f"{inbox}:2", f"{inbox}:5", code=os.EX_NOINPUT)
    assert "no message 5" in one_line(done)
    assert labels(model) == {"ham2": "spam"}


def test_several_paths_after_one_option(tmp_path):
    files = sorted((SAMPLE / "spam").iterdir())
    done = spamnb("train", "--model", tmp_path / "new", "--spam", *files, code=os.EX_USAGE)
    assert "each --spam or --ham takes one path" in one_line(done)


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar", "zip"])
def test_an_archive_is_refused_with_a_remedy(model, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "mail", kind, SAMPLE / "ham")
    for option in ([], ["--ham"]):
        done = spamnb("train", "--model", model, *option, archive, code=os.EX_DATAERR)
        assert "archive; unpack it" in one_line(done)
