import unicodedata

import pytest
from imapclient import imap_utf7

from spamnb.stores import names

ROLES = [names.INBOX, names.JUNK, names.TRASH, names.SENT, names.DRAFTS, names.ARCHIVE, names.ALL]


@pytest.mark.parametrize("role", ROLES)
def test_every_name_has_one_role_in_any_spelling(role):
    assert len(names.names_of(role)) > 20
    for name in names.names_of(role):
        decomposed = unicodedata.normalize("NFD", name)
        on_server = imap_utf7.encode(name).decode()
        for spelling in (name, name.upper(), decomposed, f".INBOX.{on_server}", f"a/{name}.mbox"):
            assert names.role(spelling) == role, spelling


@pytest.mark.parametrize("name", ["Receipts", "Unread", "Chat", "Junk.Keep", "Sentiments", ".", ""])
def test_other_names_have_none(name):
    assert names.role(name) is None
