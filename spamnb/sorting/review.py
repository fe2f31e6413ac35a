"""`review`: the doubts about some mail, and what the user's answer does."""

from collections.abc import Callable, Sequence

from spamnb.mail.identity import digest
from spamnb.parallel.workers import Workers
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import SPAM
from spamnb.sorting.account import open_account
from spamnb.sorting.doubts import Doubt, Doubter
from spamnb.sorting.lock import moving_mail
from spamnb.stores.imap.errors import DisconnectedError
from spamnb.stores.imap.secret import Secret
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.stores.store import Result
from spamnb.training.corrections import learn
from spamnb.training.examples import example_of
from spamnb.training.kept_settings import kept_settings


class Review:
    def __init__(
        self, model: str, sources: Sources, classes: Sequence[str], skip: Sequence[str], days: int
    ) -> None:
        self._model, scorer, settings = model, Scorer.open(model), kept_settings(model)
        self._store = sources.store(classes, settings.classes, [*settings.skip, *skip])
        # With more than one path, it would be unclear whose Inbox and Junk a message belongs to.
        is_one_corpus = len(sources.paths) == len(sources.corpora) == 1
        secret = sources.secret or Secret()
        self._account = open_account(sources.paths[0], secret) if is_one_corpus else None
        address = self._account.address if self._account else None
        self._doubter = Doubter(model, scorer, address, days)
        self.omissions = Omissions()

    def doubts(self, workers: Workers) -> list[Doubt]:
        return self._doubter.doubts(self._store, self.omissions, workers)

    def raw(self, doubt: Doubt) -> bytes | None:
        """The message, read again. None if it is gone."""
        return _on_a_live_line(lambda: self._read(doubt))

    def correct(self, doubt: Doubt, raw: bytes, label: str) -> bool:
        """Learn it, and move it into Junk or out of it. Returns whether it was moved."""
        learn(self._model, label, [example_of(raw)])
        if self._account is None or (label == SPAM) == (doubt.folder.label == SPAM):
            return False
        with moving_mail(self._model):
            _on_a_live_line(self._account.finish_moves)
            return bool(self._account.move([doubt.place], label == SPAM, by_user=True))

    def _read(self, doubt: Doubt) -> bytes | None:
        for _, _, raw in self._store.read(lambda one: one.raw, [(doubt.place, 0)], Workers(1)):
            if isinstance(raw, bytes) and digest(raw) == doubt.scored.digest:
                return raw
        return None


def _on_a_live_line(step: Callable[[], Result]) -> Result:
    """A connection may drop while the user thinks. The second try makes a new one."""
    try:
        return step()
    except DisconnectedError:
        return step()
