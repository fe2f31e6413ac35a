"""What `sort` and `review` ask of the ledger, and tell it. Our own moves are no acts of the user's."""

import time
from collections.abc import Callable, Iterable, Mapping

from spamnb.ledger import folders, messages, moves, places, rule
from spamnb.ledger.database import Ledger
from spamnb.ledger.moves import INTENDED, MOVED, UNDOING, UNDONE, Move
from spamnb.ledger.opening import open_ledger
from spamnb.ledger.rule import History
from spamnb.scoring.verdict import SPAM

Received = Mapping[bytes, float | None]
"""The date of each message's newest Received line, by digest. It tells a second delivery."""
Delivery = tuple[bytes, float | None]
"""One digest, with that date."""


def upgrade(folder: str) -> None:
    """Migrate a ledger of format 1, of which each query would otherwise migrate a copy."""
    with open_ledger(folder) as ledger:
        ledger.commit()


def settled(folder: str, deliveries: Iterable[Delivery]) -> dict[Delivery, bool]:
    """Whether each must stay: we moved it once, or the user has called it wanted."""
    with open_ledger(folder, write=False) as ledger:
        return {delivery: _is_settled(ledger, *delivery) for delivery in deliveries}


def note_moves(folder: str, account: str, received: Received, run: float) -> None:
    """Before moving, so that a kill cannot leave our move looking like the user's."""
    with open_ledger(folder) as ledger:
        for digest, date in received.items():
            moves.save(ledger, Move(digest, account, run, date, INTENDED))
            entry = messages.find_or_add(ledger, digest)
            messages.save(ledger, [entry.changed(sorted_at=time.time())])
        ledger.commit()


def note_moved(folder: str, digests: Iterable[bytes]) -> None:
    _note(folder, digests, MOVED, rule.after_sort)


def note_unmoved(folder: str, digests: Iterable[bytes]) -> None:
    """The move did not happen, so a later run may try again."""
    _note(folder, digests, None, rule.after_unsort)


def note_undoing(folder: str, digests: Iterable[bytes]) -> None:
    """Before moving back. They stay in `last_run`, so that a killed undo can be run again."""
    _note(folder, digests, UNDOING, rule.after_unsort)


def note_undone(folder: str, digests: Iterable[bytes]) -> None:
    _note(folder, digests, UNDONE, rule.after_unsort)


def unconfirmed(folder: str, account: str) -> set[bytes]:
    return {move.digest for move in _moves(folder, account) if move.progress == INTENDED}


def last_run(folder: str, account: str) -> set[bytes]:
    """What it moved, and has not been put back."""
    made = _moves(folder, account)
    last = max((move.run for move in made), default=0)
    return {move.digest for move in made if move.run == last and move.progress != UNDONE}


def moved_since(folder: str, account: str, since: float) -> set[bytes]:
    made = _moves(folder, account)
    return {move.digest for move in made if move.run >= since and move.progress == MOVED}


def corrected(folder: str, digests: Iterable[bytes]) -> set[bytes]:
    """Those on which `learn` or `forget` has the last word."""
    with open_ledger(folder, write=False) as ledger:
        found = (messages.find(ledger, digest) for digest in digests)
        return {entry.digest for entry in found if entry and entry.history.corrected}


def set_aside(folder: str) -> dict[bytes, str]:
    """The labels that the last fit doubted, by digest."""
    with open_ledger(folder, write=False) as ledger:
        return messages.set_aside(ledger)


def set_aside_keys(folder: str, address: str, keys: Iterable[bytes]) -> set[bytes]:
    """Those keys of a mail folder's places that hold such a message."""
    with open_ledger(folder, write=False) as ledger:
        known = (each.id for each in folders.known(ledger) if each.address == address)
        hashed = {key for number in known for key in places.keys_set_aside(ledger, number)}
    return {key for key in keys if places.hashed(key) in hashed}


def _is_settled(ledger: Ledger, digest: bytes, received: float | None) -> bool:
    entry, move = messages.find(ledger, digest), moves.find(ledger, digest)
    label = rule.label_of(entry.history if entry else History())
    if label.name not in (None, SPAM) and label.origin != rule.FOLDER:
        return True
    return bool(move and move.progress != INTENDED and not rule.is_later(received, move.received))


def _moves(folder: str, account: str) -> list[Move]:
    with open_ledger(folder, write=False) as ledger:
        return moves.of_account(ledger, account)


def _note(
    folder: str,
    digests: Iterable[bytes],
    progress: str | None,
    change: Callable[[History], History],
) -> None:
    with open_ledger(folder) as ledger:
        for move in filter(None, [moves.find(ledger, digest) for digest in digests]):
            if progress:
                moves.save(ledger, move._replace(progress=progress))
            else:
                moves.remove(ledger, move.digest)
            entry = messages.find_or_add(ledger, move.digest)
            history = change(entry.history._replace(received=move.received))
            messages.save(ledger, [entry._replace(history=history)])
            if rule.label_of(entry.history).state in rule.FITTED:
                ledger.ask_for_refit()
            places.unsettle(ledger, entry.id)
        ledger.commit()
