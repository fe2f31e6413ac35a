"""A file that may hold mail: the `Place` of the file stores."""

import os
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from spamnb.stores.marks import Marks, Rule


class Holds(StrEnum):
    ONE = "one"  # one message, whatever its body looks like
    MBOX = "mbox"  # a whole folder
    ANY = "any"  # what its content shows
    STREAM = "stream"  # likewise, but readable once, and only by the process that was given it


class MailFile(NamedTuple):
    path: str
    size: int = 0
    modified: float | None = None
    changed: float | None = None
    """Its ctime, which a move sets."""
    folder: str | None = None
    """The address of the Maildir, the directory or the mbox that holds the mail."""
    name: str = ""
    """Within that folder, and without Maildir's flags."""
    holds: Holds = Holds.ANY
    rule: Rule = Rule()
    marks: Marks | None = None
    """None unless the folder keeps them outside the file."""

    @property
    def source(self) -> str:
        return self.path

    @property
    def key(self) -> bytes:
        return os.fsencode(self.name)

    @property
    def version(self) -> bytes | None:
        if self.holds is Holds.STREAM:
            return None
        return b"%d %a %b" % (self.size, self.modified, spelled(self.holds, self.rule, self.marks))


@cache
def spelled(holds: Holds, rule: Rule, marks: Marks | None = None) -> bytes:
    """The way in which a file is read. The files of a folder share a few of these."""
    return ascii((holds.value, *rule, *(marks or ()))).encode()
