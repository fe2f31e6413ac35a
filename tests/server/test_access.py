import os
import pwd
import shutil
import subprocess

import pytest

from spamnb.server.config import CACHED_MODELS
from tests.server.daemon import ME, SPAM, code_of, lesson, needs_root, request, symbols
from tests.support import spamnb, status


@pytest.fixture
def lenient(model):
    """A model that, unlike the sample's, calls SPAM ham."""
    spamnb("learn", "ham", "--model", model, stdin=SPAM)
    return model


def test_a_user_has_their_own_model_and_no_other(serve, sample_model, lenient, users):
    for name in (ME, "other"):
        shutil.copytree(lenient, users / name)
    daemon = serve(sample_model, "--user-models", users)
    assert daemon.spamc("-y", stdin=SPAM).stdout == b"SPAMNB_HAM"
    assert code_of(daemon.ask(request("CHECK", SPAM, "User: other"))) == os.EX_NOPERM
    assert code_of(daemon.ask(lesson("spam", SPAM, "User: other"))) == os.EX_NOPERM
    assert code_of(daemon.ask(request("CHECK", SPAM, f"User: {ME.upper()}"))) == 0
    assert status(users / "other")["messages"] == status(lenient)["messages"]


def test_a_name_cannot_leave_the_folder(serve, sample_model, lenient, users):
    daemon = serve(sample_model, "--user-models", users, "--mail-user", ME)
    for name in ("../model", lenient, "..", ".", "a\0b", "a" * 300):
        assert symbols(daemon, name) == b"SPAMNB_SPAM"
        assert code_of(daemon.ask(lesson("spam", SPAM, f"User: {name}"))) == os.EX_NOUSER
    assert list(users.iterdir()) == []


def test_links_and_pipes_are_not_opened(serve, sample_model, model, users):
    (users / "folder").symlink_to(model)
    for name in ("files", "pipe"):
        (users / name).mkdir()
    for file in model.iterdir():
        (users / "files" / file.name).symlink_to(file)
    os.mkfifo(users / "pipe" / "tables")
    before = status(model)["messages"]
    daemon = serve(sample_model, "--user-models", users, "--mail-user", ME)
    for name in ("folder", "files", "pipe"):
        assert symbols(daemon, name) == b"SPAMNB_UNSURE,SPAMNB_UNREADABLE_MODEL"
        assert code_of(daemon.ask(lesson("ham", SPAM, f"User: {name}"))) == os.EX_IOERR
    assert status(model)["messages"] == before


def test_only_so_many_models_stay_open(serve, sample_model, users):
    daemon = serve(sample_model, "--user-models", users, "--mail-user", ME)
    descriptors = f"/proc/{daemon.workers[0]}/fd"
    before = len(os.listdir(descriptors))
    for number in range(3 * CACHED_MODELS):
        shutil.copytree(sample_model, users / str(number))
        assert symbols(daemon, number) == b"SPAMNB_SPAM"
    assert 0 < len(os.listdir(descriptors)) - before <= CACHED_MODELS


@needs_root
@pytest.mark.parametrize(
    ("group", "mail_user", "scores", "teaches"),
    [(False, False, False, False), (True, False, True, False), (True, True, True, True)],
)
def test_what_another_account_may_do(serve, model, socket_path, group, mail_user, scores, teaches):
    other = pwd.getpwnam("nobody")
    options = ["--group", other.pw_gid] * group + ["--mail-user", "nobody"] * mail_user
    daemon = serve(model, "--socket", socket_path, *options)
    call = {"stdin": SPAM, "user": other.pw_uid, "group": other.pw_gid, "extra_groups": []}
    assert (daemon.spamc("--connect-retries=1", "-y", **call).stdout == b"SPAMNB_SPAM") == scores
    daemon.spamc("--connect-retries=1", "-u", "root", "-L", "ham", **call)
    assert (daemon.spamc("-y", stdin=SPAM).stdout == b"SPAMNB_HAM") == teaches


@pytest.mark.parametrize("allowed", [False, True])
def test_tcp_is_on_loopback_and_learns_only_if_allowed(serve, model, socket_path, allowed):
    daemon = serve(model, "--port", 0, *["--allow-tell"] * allowed)
    assert daemon.place[0] == "127.0.0.1"
    assert not socket_path.exists()
    assert (daemon.spamc("-L", "ham", stdin=SPAM).returncode == 0) == allowed
    assert daemon.spamc("-y", stdin=SPAM).stdout == (b"SPAMNB_HAM" if allowed else b"SPAMNB_SPAM")


def test_unknown_credentials_are_refused_and_not_guessed(serve, model, users, site):
    with open(site / "sitecustomize.py", "a") as file:
        print("import numpy, sysconfig; sys.platform = 'openbsd7'", file=file)
    daemon = serve(model, "--user-models", users, "--mail-user", ME)
    assert code_of(daemon.ask(request("CHECK", SPAM))) == 0
    assert code_of(daemon.ask(request("CHECK", SPAM, f"User: {ME}"))) == os.EX_NOPERM
    assert code_of(daemon.ask(lesson("ham", SPAM))) == os.EX_NOPERM


@needs_root
@pytest.mark.parametrize("in_group", [False, True])
def test_only_the_group_may_reach_the_milters_socket(serve_both, sample_model, in_group):
    other = pwd.getpwnam("nobody")
    daemon = serve_both(sample_model, *["--group", other.pw_gid] * in_group)
    call = {"user": other.pw_uid, "group": other.pw_gid, "extra_groups": []}
    assert (subprocess.run(["test", "-w", daemon.milter], **call).returncode == 0) == in_group
