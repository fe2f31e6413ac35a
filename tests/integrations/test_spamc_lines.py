"""Without -s, spamc passes large mail on unread, with any verdict that its sender wrote."""

import re

from tests.support import ROOT, spamnb

# spamc with an option that says where the daemon is, up to the end of the command.
_COMMAND = r"spamc\b'?(?= -)[^`\n]*? -[Udp] [^`\n]*|spamc -[Udp] [^`\n]*"


def test_every_spamc_command_that_we_show_has_a_size():
    texts = [path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]
    for arguments in (("serve", "--help"), ("recipe", "dovecot", "--per-user")):
        texts.append(spamnb(*arguments).stdout.decode())
    commands = re.findall(_COMMAND, "\n".join(texts))
    assert len(commands) > 3
    assert [command for command in commands if " -s " not in command] == []
