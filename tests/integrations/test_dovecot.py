"""The dovecot recipe in a real Dovecot, 2.3 and 2.4."""

import re

import pytest

from spamnb.cli.recipes.servers import DOVECOT_VERSIONS
from spamnb.stores import names
from spamnb.stores.imap.keywords import TO_INBOX, TO_JUNK
from tests.integrations.dovecot import Dovecot
from tests.integrations.recipes import (
    FAULTS,
    FORGED,
    HAM,
    SPAM,
    break_program,
    messages,
    padded,
    recipe,
    stamps,
    unstamped,
)
from tests.integrations.servers import NOBODY, give_to_nobody, running_unit
from tests.support import status, verdicts

ATTRIBUTES = r"""
namespace inbox {
  mailbox Rubbish {
    special_use = \Junk
    auto = create
  }
  mailbox Kept {
    special_use = \Archive
  }
}
"""


@pytest.fixture(params=DOVECOT_VERSIONS)
def unconfigured(request, site, site_spamnb):
    return Dovecot(site, site_spamnb, request.param)


@pytest.fixture
def dovecot(unconfigured, site_model):
    unconfigured.configure("--model", site_model)
    with unconfigured.running():
        yield unconfigured


def public_file(path):
    path.touch()
    return give_to_nobody(path)


def record_lessons(spamnb):
    """Puts a quick stand-in in spamnb's place. Returns what gives the labels taught since last."""
    calls = public_file(spamnb.with_name("calls"))
    spamnb.unlink()
    spamnb.write_text('#!/bin/sh\ncat\necho "$1 $3" >> "${0%/*}/calls"\n')
    spamnb.chmod(0o755)

    def taught():
        labels = re.findall(r"learn (\w+)", calls.read_text())
        calls.write_text("")
        return labels

    return taught


@pytest.mark.parametrize("way_in", ["deliver", "deliver_by_lda"])
def test_spam_is_filed_in_junk_and_each_verdict_is_logged(dovecot, site_spamnb, way_in):
    syslog = public_file(site_spamnb.with_name("syslog"))
    getattr(dovecot, way_in)(SPAM)
    getattr(dovecot, way_in)(FORGED)
    [spam], [ham] = messages(dovecot.junk), messages(dovecot.inbox)
    assert (stamps(spam), stamps(ham)) == ([b"spam"], [b"ham"])
    # LMTP writes its own Return-Path.
    assert unstamped(spam).endswith(SPAM.partition(b"\n")[2])
    assert unstamped(ham).endswith(HAM.partition(b"\n")[2])
    for raw, line in zip((spam, ham), syslog.read_text().splitlines(), strict=True):
        verdict, score = re.search(r"X-Spamnb: (\w+); log-odds=([^;]+)", raw.decode()).groups()
        identifier = re.search(r"(?i)Message-ID: (\S+)", raw.decode())[1]
        assert f"verdict={verdict} log-odds={score} " in line
        assert line.endswith(f"user='user' message-id='{identifier}'")


def test_lmtp_runs_spamnb_as_the_mails_owner_for_good(dovecot, site_spamnb):
    site_spamnb.unlink()
    site_spamnb.write_text("#!/bin/sh -p\ncat; grep -E '^(Uid|CapPrm)' /proc/$$/status\n")
    site_spamnb.chmod(0o755)
    dovecot.deliver(HAM)
    [delivered] = messages(dovecot.inbox)
    assert delivered.decode().split()[-7:] == [
        "Uid:",
        *[str(NOBODY.pw_uid)] * 4,
        "CapPrm:",
        "0" * 16,
    ]


def test_large_spam_is_scored_within_dovecots_memory_limit(dovecot):
    dovecot.deliver(padded(SPAM, 45_000_000))
    [delivered] = messages(dovecot.junk) + messages(dovecot.inbox)
    assert re.search(rb"X-Spamnb: (spam|ham); log-odds", delivered[:2000])


def test_mail_arrives_unchanged_when_spamnb_fails(dovecot, site_spamnb):
    for fault in reversed(FAULTS):
        break_program(site_spamnb, fault)
        dovecot.deliver_by_lda(FORGED)
    assert messages(dovecot.inbox) == [FORGED] * len(FAULTS)


def test_moves_teach_the_model(dovecot, site_model):
    before = status(site_model)["messages"]

    def learned():
        [verdict] = verdicts(site_model, stdin=HAM)
        label = verdict["verdict"]
        assert status(site_model)["messages"] == before | {label: before[label] + 1}
        return label

    dovecot.deliver(HAM)
    dovecot.move("INBOX", "Junk")
    assert learned() == "spam"
    dovecot.move("Junk", "INBOX")
    assert learned() == "ham"
    assert len(messages(dovecot.inbox)) == 1


def test_only_a_move_to_the_inbox_or_an_archive_teaches_ham(dovecot, site_spamnb):
    taught = record_lessons(site_spamnb)
    dovecot.deliver(HAM)
    dovecot.move("INBOX", "Receipts")
    dovecot.move("Receipts", "Junk")
    assert taught() == ["spam"]
    trash = ["Gelöschte Elemente", "Éléments supprimés", "Корзина", "INBOX.Trash", "Archive.Trash"]
    unknown = ["Receipts", "Ruslafata", "Arch", "2024", "Trash.2024", "Trash.Archive"]
    wanted = [
        "INBOX",
        "archive",
        "INBOX.Archive",
        "Archives.2024",
        names.names_of(names.ARCHIVE)[-1],
    ]
    for folder in trash + unknown + wanted:
        dovecot.move("Junk", folder)
        assert taught() == (["ham"] if folder in wanted else []), folder
        dovecot.move(folder, "Junk")
        assert taught() == ["spam"]


def test_a_junk_folder_is_known_in_any_language(dovecot, site_spamnb):
    taught = record_lessons(site_spamnb)
    dovecot.deliver(HAM)
    # Sieve cuts a long variable short, which would lose the last name.
    for folder in ("SPAM", "INBOX.Junk", "Courrier indésirable", names.names_of(names.JUNK)[-1]):
        dovecot.move("INBOX", folder)
        dovecot.move(folder, "INBOX")
        assert taught() == ["spam", "ham"], folder


def test_the_folders_attributes_count(unconfigured, site_spamnb, site_model):
    dovecot = unconfigured
    dovecot.configure("--model", site_model, settings=ATTRIBUTES)
    with dovecot.running():
        dovecot.deliver(SPAM)
        taught = record_lessons(site_spamnb)
        dovecot.move("Rubbish", "Kept")
        dovecot.move("Kept", "Rubbish")
    assert taught() == ["ham", "spam"]
    assert not dovecot.junk.exists()


def test_a_move_with_sorts_keyword_teaches_nothing(dovecot, site_spamnb):
    taught = record_lessons(site_spamnb)
    dovecot.deliver(HAM)
    dovecot.move("INBOX", "Junk", keyword=TO_JUNK)
    dovecot.move("Junk", "INBOX", keyword=TO_INBOX)
    assert taught() == []
    # A keyword that a kill left behind does not hide the user's move the other way.
    dovecot.move("INBOX", "Junk", keyword=TO_INBOX)
    dovecot.move("Junk", "INBOX", keyword=TO_JUNK)
    assert taught() == ["spam", "ham"]


def test_three_users_each_correct_their_own_model(unconfigured, site, installed, site_model):
    dovecot, users = unconfigured, ("ann", "bob", "cy")
    dovecot.spamnb = installed  # systemd cannot run the awkward name
    socket = site / "daemon/spamnb.sock"
    socket.parent.mkdir()
    give_to_nobody(socket.parent)
    options = "--per-user", "--mail-user", "nobody", "--domain", "example.com", "--socket", socket
    unit = dovecot.configure("--model", site_model, *options)["spamnb.service"]
    before, log = status(site_model)["messages"], site / "daemon.log"

    def filed(user):
        maildir = dovecot.maildir(user)
        return len(messages(maildir)), len(messages(maildir / ".Junk"))

    with dovecot.running():
        with running_unit(unit, log):
            dovecot.deliver(HAM, "ann")
            dovecot.deliver(SPAM, "bob")
            dovecot.move("INBOX", "Junk", "ann")
            dovecot.move("Junk", "INBOX", "bob")
            dovecot.deliver(HAM, *users)
            dovecot.deliver(SPAM, *users)
            assert list(map(filed, users)) == [(0, 3), (3, 0), (1, 1)]
            dovecot.deliver(HAM, "Ann@example.com")
            assert filed("ann@example.com") == (0, 1)
            dovecot.deliver(b"X-Spamnb: ham;\n" + padded(SPAM, 600_000), "large")
            assert filed("large") == (0, 1)
        dovecot.deliver(FORGED, "cy")
    assert filed("cy") == (2, 1)  # with the daemon down, the sender's header files nothing
    assert status(site_model)["messages"] == before
    logged = re.findall(r"verdict=(\w+) .* user='cy' message-id='<.+>'", log.read_text())
    assert logged == ["ham", "spam"]


def test_the_installed_dovecot_decides_the_version(tmp_path):
    (tmp_path / "dovecot").write_text("#!/bin/sh\necho '2.4.1 (7d8c0e5759)'\n")
    (tmp_path / "dovecot").chmod(0o755)
    assert "plugin {" not in recipe("dovecot", env={"PATH": str(tmp_path)})
    assert "plugin {" in recipe("dovecot", "--dovecot-version", "2.3", env={"PATH": str(tmp_path)})
