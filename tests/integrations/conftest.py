"""Mail servers refuse to run a filter as root, so they get a spamnb that `nobody` can run."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.integrations.agents import Agent
from tests.integrations.recipes import link_to, run
from tests.integrations.servers import AS_NOBODY, give_to_nobody, lacking
from tests.support import ROOT

# Mail servers pass on no environment, so the log is the file `syslog` beside the command's link.
_SYSLOG = """
import os, sys

LOG_PID = LOG_MAIL = LOG_WARNING = LOG_INFO = 0

def openlog(*_):
    pass

def syslog(_, line):
    if os.path.exists(log := os.path.join(os.path.dirname(sys.argv[0]), "syslog")):
        with open(log, "a") as file:
            print(line, file=file)
"""


@contextmanager
def _public_folder():
    """pytest's own folders are private, and their paths are too long for sockets."""
    with tempfile.TemporaryDirectory(prefix="spamnb-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def _public_python():
    if os.geteuid() != 0:
        return sys.executable
    name = "python{}.{}".format(*sys.version_info)
    for python in (os.path.realpath(sys.executable), f"/usr/bin/{name}"):
        if subprocess.run(["test", "-x", python], **AS_NOBODY).returncode == 0:
            return python
    return lacking(f"a {name} that every account can run")


def _dependencies(distribution):
    for requirement in map(Requirement, distribution.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield requirement.name
            yield from _dependencies(metadata.distribution(requirement.name))


def _copy_distribution(name, site_packages):
    for file in metadata.files(name):
        if ".." not in file.parts and "tests" not in file.parts:
            (site_packages / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file.locate(), site_packages / file)


@pytest.fixture(scope="package", autouse=True)
def _readable_files():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


@pytest.fixture(scope="package")
def installed():
    """spamnb from a wheel, in a new venv with copies of its declared dependencies alone."""
    with _public_folder() as folder:
        venv, pip = folder / "venv", (sys.executable, "-m", "pip", "--quiet")
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        run(_public_python(), "-m", "venv", "--without-pip", venv)
        run(*pip, "--python", venv / "bin/python", "install", "--no-deps", *folder.glob("*.whl"))
        [site_packages] = venv.glob("lib/*/site-packages")
        [wheel] = metadata.distributions(path=[str(site_packages)])
        for name in set(_dependencies(wheel)):
            _copy_distribution(name, site_packages)
        (site_packages / "syslog_file.py").write_text(_SYSLOG)
        (site_packages / "syslog_file.pth").write_text(
            "import sys, syslog_file; sys.modules['syslog'] = syslog_file\n"
        )
        yield venv / "bin/spamnb"


@pytest.fixture
def site():
    """A folder for a server's configuration, queue and mail."""
    if os.geteuid() != 0:
        lacking("root, to start a mail server")
    with _public_folder() as folder:
        yield folder


@pytest.fixture
def site_spamnb(site, installed):
    return link_to(installed, site)


@pytest.fixture
def site_model(site_spamnb, sample_model):
    return give_to_nobody(shutil.copytree(sample_model, site_spamnb.parent / "model"))


@pytest.fixture(params=["procmail", "maildrop"])
def agent(request, tmp_path, sample_model):
    return Agent(request.param, tmp_path, sample_model)
