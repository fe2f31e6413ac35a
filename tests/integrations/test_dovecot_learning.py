"""The dovecot recipe with a large model, and with `spamnb sort` as its client."""

import random
import shutil

import pytest

from spamnb.cli.recipes.servers import DOVECOT_VERSIONS
from tests.integrations.dovecot import Dovecot
from tests.integrations.recipes import HAM, SPAM, make_maildir, messages, wait_for
from tests.integrations.servers import give_to_nobody, make_certificate
from tests.support import SAMPLE, mail, spamnb, status

LARGE_MODEL_MESSAGES = 17_000


@pytest.fixture(scope="module")
def model_due_for_a_refit(tmp_path_factory):
    """A large ledger, with tables from before it grew."""
    folder, chance = tmp_path_factory.mktemp("large"), random.Random(0)
    words = [f"word{number}x" for number in range(300_000)]
    for label in ("ham", "spam"):
        with (folder / f"{label}.mbox").open("wb") as mbox:
            for _ in range(LARGE_MODEL_MESSAGES // 2):
                text = " ".join(chance.choices(words, k=200))
                mbox.write(b"From - Mon Jan  5 10:00:00 2026\n" + mail(text, label) + b"\n")
    model = folder / "model"
    spamnb("train", SAMPLE, "--model", model)
    early = (model / "tables").read_bytes()
    spamnb("train", "--ham", "ham.mbox", "--spam", "spam.mbox", "--model", model, cwd=folder)
    (model / "tables").write_bytes(early)
    return model


@pytest.mark.parametrize("version", DOVECOT_VERSIONS)
def test_a_large_model_is_refitted_after_a_move(site, installed, model_due_for_a_refit, version):
    model = give_to_nobody(shutil.copytree(model_due_for_a_refit, site / "model"))
    early = (model / "tables").stat().st_size
    dovecot = Dovecot(site, installed, version)
    dovecot.configure("--model", model)
    with dovecot.running():
        dovecot.deliver(HAM)
        dovecot.move("INBOX", "Junk")
        wait_for(lambda: (model / "tables").stat().st_size > early, dovecot.log)
        spamnb("train", "--model", model)  # which waits for the refit to let go of the model
    assert sum(status(model)["messages"].values()) > LARGE_MODEL_MESSAGES


def test_sort_and_its_undoing_teach_nothing_but_the_user_does(site, installed, site_model, model):
    dovecot, (certificate, key) = Dovecot(site, installed), make_certificate(site)
    tls = f"ssl = yes\nssl_cert = <{certificate}\nssl_key = <{key}"
    dovecot.configure("--model", site_model, settings=tls)
    before = status(site_model)["messages"]

    def sort(*options):
        account = f"imap://user@localhost:{dovecot.port}", "--password-command", "echo secret"
        env = {"SSL_CERT_FILE": str(certificate)}
        spamnb("sort", *account, "--model", model, *options, env=env)

    (dovecot.inbox / "new/1").write_bytes(SPAM)
    give_to_nobody(make_maildir(dovecot.junk))
    with dovecot.running():
        sort()
        assert messages(dovecot.junk) == [SPAM]
        sort("--undo")
        assert messages(dovecot.inbox) == [SPAM]
        assert status(site_model)["messages"] == before

        (dovecot.inbox / "new/2").write_bytes(SPAM + b"Another\n")
        sort()
        dovecot.move("Junk", "INBOX")
    assert status(site_model)["messages"] == before | {"ham": before["ham"] + 1}
