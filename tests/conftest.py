import shutil

import pytest
from hypothesis import settings

from tests.support import SAMPLE, spamnb

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
