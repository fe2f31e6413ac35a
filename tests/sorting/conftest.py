import os

import pytest

from tests.integrations.servers import lacking
from tests.sorting.dovecot import JUNK, dovecot
from tests.sorting.relay import relayed

CAPABILITIES = {
    "everything": "",
    "no MOVE": "IMAP4rev1 UIDPLUS IDLE",
    "no extension": "IMAP4rev1",
}


@pytest.fixture(scope="session")
def server(request):
    """A test may choose one of CAPABILITIES, as an indirect parameter."""
    if os.geteuid() != 0:
        lacking("root, to start a mail server")
    with dovecot(CAPABILITIES[getattr(request, "param", "everything")]) as started:
        yield started


@pytest.fixture
def account(server, monkeypatch):
    """New, with an empty Inbox and an empty junk folder."""
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    new = server.new_account()
    new.add(JUNK)
    return new


@pytest.fixture
def relay(account):
    with relayed(account) as started:
        yield started
