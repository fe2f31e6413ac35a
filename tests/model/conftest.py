import shutil

import pytest

from tests.model.mailboxes import Maildir, train, write_corpus


@pytest.fixture
def maildir(tmp_path):
    return Maildir(tmp_path / "Maildir")


@pytest.fixture(scope="session")
def large_corpus(tmp_path_factory):
    """Enough for workers to share both the reading and the building of the matrix."""
    return write_corpus(tmp_path_factory.mktemp("large"), 850)


@pytest.fixture(scope="session")
def shared_large_model(large_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large-model") / "model"
    train(folder, large_corpus, "--jobs", 1)
    return folder


@pytest.fixture
def large_model(shared_large_model, tmp_path):
    return shutil.copytree(shared_large_model, tmp_path / "large-model")
