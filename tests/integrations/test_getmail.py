"""The getmail recipe, fetching from a real Dovecot."""

from tests.integrations.dovecot import Dovecot
from tests.integrations.recipes import (
    FAULTS,
    HAM,
    SPAM,
    break_program,
    link_to,
    make_maildir,
    messages,
    recipe,
    run,
    stamps,
)
from tests.integrations.servers import AS_NOBODY, LOOPBACK, give_to_nobody
from tests.support import need


def test_getmail_stamps_mail_or_leaves_it_on_the_server(site, installed, site_model):
    dovecot = Dovecot(site, installed)
    dovecot.configure()
    getmail, program = need("getmail"), link_to(installed, site, """b c'd"e %h é""")
    model = site_model.rename(program.parent / "model")
    fetched = make_maildir(site / "getmail/Maildir")
    (site / "getmail/getmailrc").write_text(
        f"[retriever]\ntype = SimpleIMAPRetriever\nserver = {LOOPBACK}\nport = {dovecot.port}\n"
        "username = user\npassword = secret\n"
        f"[destination]\ntype = Maildir\npath = {fetched}/\n"
        "[options]\ndelete = true\n" + recipe("getmail", "--model", model, program=program)
    )
    command = getmail, "--getmaildir", give_to_nobody(fetched.parent)
    options = {"env": {"HOME": str(fetched.parent)}, "cwd": site, **AS_NOBODY}

    with dovecot.running():
        (dovecot.inbox / "new/1").write_bytes(SPAM)
        run(*command, **options)
        assert list(map(stamps, messages(fetched))) == [[b"spam"]]

        for number, fault in enumerate(reversed(FAULTS)):
            (dovecot.inbox / f"new/later{number}").write_bytes(HAM)
            break_program(program, fault)
            run(*command, code=None, **options)
            assert messages(dovecot.inbox) == [HAM] * (number + 1), fault
        assert len(messages(fetched)) == 1
