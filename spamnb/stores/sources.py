"""The mail that a user names for training, evaluating or vectorising."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spamnb.errors import BadInputError, MissingInputError, UsageError
from spamnb.stores.files import MailFile, find_files, stat_input
from spamnb.stores.layout import Mailbox, mailbox_files, plan_corpus


class Sources(NamedTuple):
    corpora: Sequence[str] = ()
    """Paths whose layout says what is ham and what is spam."""
    spam: Sequence[str] = ()
    ham: Sequence[str] = ()
    unlabelled: Sequence[str] = ()

    @property
    def paths(self) -> list[str]:
        return [*self.corpora, *self.spam, *self.ham, *self.unlabelled]

    def plan(self, classes: Sequence[str] = (), kept_classes: Sequence[str] = ()) -> list[Mailbox]:
        """`classes` must be in some corpus; `kept_classes` count where a corpus has them."""
        for path in self.paths:
            stat_input(path)
        plan = [
            box
            for path in self.corpora
            for box in self._plan_corpus(path, [*kept_classes, *classes])
        ]
        for name in classes:
            if all(mailbox.label != name for mailbox in plan):
                raise MissingInputError(f"no corpus has a folder named {name}; check --class")
        plan += [Mailbox(path, "spam", "named by --spam") for path in self.spam]
        return plan + [Mailbox(path, "ham", "named by --ham") for path in self.ham]

    def files(
        self, plan: Iterable[Mailbox], skipped: Counter[str], with_unread: bool = False
    ) -> Iterator[MailFile]:
        for mailbox in plan:
            yield from mailbox_files(mailbox, skipped, with_unread)
        for path in self.unlabelled:
            yield from find_files(path, None, skipped)

    def _plan_corpus(self, path: str, classes: Sequence[str]) -> list[Mailbox]:
        try:
            return plan_corpus(path, classes)
        except BadInputError as error:
            if not self.spam and not self.ham:
                raise
            # Most likely the shell made several paths of `--spam Junk/*`.
            rule = "each --spam or --ham takes one path"
            if os.path.isdir(path):
                raise BadInputError(f"{error} ({rule})") from None
            raise UsageError(
                f"{rule}, so {path} has no label; name its folder, or repeat the option"
            ) from None
