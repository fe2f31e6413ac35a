"""The values in the recipes for Postfix and Dovecot."""

import os
import re
from collections.abc import Sequence

from spamnb.cli.recipes.rendering import Values
from spamnb.cli.recipes.system import ask, find_program
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.stores import names
from spamnb.stores.imap import keywords

DOVECOT_VERSIONS = ("2.3", "2.4")

_DEFAULT_QUEUE = "/var/spool/postfix"
_LINE_WIDTH = 100


def postfix_values(socket: str | None) -> Values:
    """The socket is in the queue's folder by default, as a chrooted smtpd sees nothing else."""
    queue = ask("postconf", "-xh", "queue_directory") or _DEFAULT_QUEUE
    own_folder = os.path.join(queue, "spamnb")
    socket = socket or os.path.join(own_folder, "milter.sock")
    milter = socket.removeprefix(os.path.join(queue, ""))
    # The recipe's line replaces the list, which may hold a DKIM signer, or ourselves already.
    ourselves = r"\{\s*unix:" + re.escape(milter) + r"[\s,][^}]*\}"
    others = re.sub(ourselves, "", ask("postconf", "-h", "smtpd_milters")).strip(", ")
    return {
        "socket": socket,
        "socket_folder": own_folder if os.path.dirname(socket) == own_folder else "",
        "milter": milter,
        "other_milters": others and others + ", ",
    }


def dovecot_values(version: str | None) -> Values:
    is_2_4 = (version or ask("dovecot", "--version")).startswith("2.4")
    return {
        "dovecot_2_3": "" if is_2_4 else "yes",
        "junk_names": _between_bars(names.names_of(names.JUNK)),
        "wanted_names": _between_bars(["INBOX", *names.names_of(names.ARCHIVE)]),
        "to_junk": keywords.TO_JUNK,
        "to_inbox": keywords.TO_INBOX,
        "spamc": find_program("spamc") or "/usr/bin/spamc",
        "largest": str(MAX_MESSAGE_BYTES),
    }


def _between_bars(folders: Sequence[str]) -> list[str]:
    """Lines such as `|Junk|Bulk Mail|`."""
    lines = ["|"]
    for folder in folders:
        if len(lines[-1]) + len(folder) >= _LINE_WIDTH:
            lines.append("|")
        lines[-1] += folder + "|"
    return lines
