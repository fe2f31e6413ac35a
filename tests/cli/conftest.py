import pytest

_STAND_IN = """
import sys

class Syslog:
    LOG_PID = LOG_MAIL = LOG_WARNING = 0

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
