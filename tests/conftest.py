import shutil

import pytest
from hypothesis import settings

from tests.support import SAMPLE, spamnb

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_STAND_IN = """
import sys

class Syslog:
    LOG_PID = LOG_MAIL = LOG_WARNING = LOG_INFO = 0

    def openlog(self, *_):
        pass

    def syslog(self, _, line):
        with open({log!r}, "a") as file:
            print(line, file=file)

sys.modules["syslog"] = Syslog()
"""


@pytest.fixture(autouse=True)
def site(tmp_path_factory, monkeypatch):
    """A folder first on the commands' import path. Its file `syslog` stands in for the system's."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(_STAND_IN.format(log=str(folder / "syslog")))
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return folder


@pytest.fixture(autouse=True)
def _away_from_the_users_model(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path_factory.getbasetemp() / "no-model"))
    monkeypatch.delenv("SPAMNB_DEBUG", raising=False)


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory):
    """Trained on corpora/sample and shared, so only for reading."""
    folder = tmp_path_factory.mktemp("shared") / "model"
    spamnb("train", SAMPLE, "--model", folder)
    return folder


@pytest.fixture
def model(sample_model, tmp_path):
    """A copy of the sample model that a test may change."""
    return shutil.copytree(sample_model, tmp_path / "model")
