"""The one rule that decides a message's label. It is pure: no files, no SQL and no clock.

The user's latest act wins. An act is `learn`, `forget`, a mark, or a move that changes the label
that the folders give. Delivering, reading, archiving and deleting a message are not acts.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spamnb.scoring.verdict import HAM, SPAM

# A message's state. The first two go into the fit.
LEARNED = "learned"
UNLABELLED = "unlabelled"
WAITING = "waiting"  # where our own verdict filed it
UNREAD = "unread"  # in an Inbox
TAGGED = "tagged"  # we called it spam, and nothing moved it to Junk
CONFLICT = "conflict"  # under two labels
FORGOTTEN = "forgotten"
PRUNED = "pruned"
FITTED = (LEARNED, UNLABELLED)
HELD_BACK = (WAITING, UNREAD, TAGGED, CONFLICT)

# Where a label comes from. The user vouched for all but the first.
FOLDER, ACT, CORRECTION = "folder", "act", "correction"

DAY = 86_400
_TELLING_DAYS = 60  # how a mailbox treats spam may change
FORGET = "/forget"  # what `forget` says; no class has this name
_COARSE_CLOCK_SECONDS = 0.02  # a file's times may lag this far behind ours


class Copy(NamedTuple):
    """One copy of a message, as it lies in a folder now."""

    label: str | None
    in_account: bool = True
    unread: bool = False
    maybe_unread: bool = False
    vouched: bool = False
    """By a mark or a reply."""
    delivered: float | None = None
    """By its store."""
    unchanged_since: float | None = None
    received: float | None = None
    """By its newest Received line."""
    verdict: str | None = None
    """In our header. Unsure counts as ham, since such mail goes to the Inbox."""
    mark: str | None = None
    """The label that a junk or not-junk mark stands for."""
    overrules_junk: bool = False
    """It lies in Junk, and is ham by a not-junk mark."""


class History(NamedTuple):
    """All that is remembered of a message. Times are seconds since 1970, and 0 for never."""

    said: str | None = None
    """The class given to `learn`, or FORGET."""
    said_at: float = 0
    said_unseen: bool = False
    """No run has seen it since."""
    said_blindly: bool = False
    """Nor do we know where it lay then."""
    lay: str | None = None
    """The label that the folders last gave it."""
    state: str = WAITING
    """What the folders alone make of it."""
    moved_at: float = 0
    """When the user last changed `lay`."""
    vouched: bool = False
    """The user acted to give it that label."""
    mark: str | None = None
    """Its junk mark, or a not-junk mark that it had outside Junk, where it may be left over."""
    named: bool = False
    """That label came from a corpus, --ham or --spam, and not from an account."""
    delivered: float | None = None
    received: float | None = None
    verdict: str | None = None
    gone: bool = False
    """A run has since found no copy with that label."""
    waiting_since: float = 0
    sorted_at: float = 0
    """When `sort` set out to move it to Junk."""
    pruned: bool = False

    @property
    def corrected(self) -> bool:
        """Whether `learn` or `forget` has the last word."""
        return self.said is not None and self.said_at >= self.moved_at


class Label(NamedTuple):
    state: str
    name: str | None = None
    origin: str = FOLDER


class Circumstances(NamedTuple):
    now: float
    wait_seconds: float
    files_spam: bool = False
    """What we call spam in this mailbox evidently goes to Junk."""


def label_of(history: History) -> Label:
    if history.said == FORGET:
        return Label(FORGOTTEN)
    if history.pruned:
        return Label(PRUNED)
    if history.corrected:
        return Label(LEARNED, history.said, CORRECTION)
    if history.state != LEARNED:
        return Label(history.state)
    return Label(LEARNED, history.lay, ACT if history.vouched else FOLDER)


def after_learn(history: History, label: str, copy: Copy, now: float) -> History:
    """`copy` is the one that was given. Its label is None if we cannot tell where it lies."""
    return history._replace(
        said=label,
        said_at=now,
        said_unseen=True,
        said_blindly=copy.label is None,
        lay=copy.label or history.lay,
        named=history.named and copy.label in (None, history.lay),
        delivered=now,
        received=history.received if is_later(history.received, copy.received) else copy.received,
        gone=False,
        pruned=False,
    )


def after_undo(history: History, before: History) -> History:
    """Without the last `learn`. What runs have seen of the folders since then stays."""
    if history.said_unseen:
        return before._replace(pruned=before.pruned or history.pruned)
    return history._replace(
        said=before.said, said_at=before.said_at, pruned=before.pruned or history.pruned
    )


def after_forget(now: float) -> History:
    return History(said=FORGET, said_at=now)


def after_sort(history: History) -> History:
    """Our own move is a verdict, so the message waits its week in Junk."""
    return history._replace(
        lay=SPAM, state=WAITING, vouched=False, named=False, waiting_since=history.sorted_at
    )


def after_unsort(history: History) -> History:
    """Our move failed or was undone, so the message merely lies in the Inbox."""
    if history.lay == SPAM and _is_our_move(history):
        history = history._replace(lay=None, state=WAITING, waiting_since=0)
    return history._replace(sorted_at=0)


def merged(own: History, other: History) -> History:
    """One message in two models. The later act wins; between mere folders, `own` does."""
    if FORGET in (own.said, other.said):
        return other if other.said_at > own.said_at else own
    own_is_open = own.state != LEARNED and other.state == LEARNED and not own.corrected
    moved_later = other.moved_at > max(own.moved_at, own.said_at)
    folders = other if moved_later or (own_is_open and not own.pruned) else own
    speaker = other if other.said_at > own.said_at else own
    return folders._replace(
        said=speaker.said,
        said_at=speaker.said_at,
        said_unseen=speaker.said_unseen or speaker is not folders,
        said_blindly=speaker.said_blindly or speaker is not folders,
        pruned=speaker.pruned,
    )


def after_run(history: History, copies: Sequence[Copy], at: Circumstances) -> History:
    """Bring a history up to date with the copies that a run of `train` found."""
    if history.said == FORGET:
        return history
    if not copies:
        return history._replace(gone=True)
    if history.mark == HAM:
        copies = [copy._replace(label=SPAM) if copy.overrules_junk else copy for copy in copies]
    telling = _most_telling(copies)
    if not telling:
        return history if history.state == LEARNED else history._replace(state=UNLABELLED)
    if len({copy.label for copy in telling}) > 1:
        return history._replace(state=CONFLICT)
    copy = max(telling, key=lambda copy: (not copy.in_account, copy.delivered or 0))
    if history.lay != copy.label:
        if copy.label == SPAM and _is_our_move(history):
            history = after_sort(history)
        elif history.lay and _was_moved(history, copy):
            history = _after_move(history, copy, at.now)
        elif history.lay and _outlasts_a_second_delivery(history):
            return history._replace(gone=True)
        else:
            history = history._replace(state=WAITING, vouched=False, waiting_since=0)
    elif _is_newly_marked(history, copy) and not history.said_unseen:
        history = _after_move(history, copy, at.now)
    return _lying_as(history, copy, at)


def is_order_unknown(before: History, after: History, copies: Sequence[Copy]) -> bool:
    """Whether `learn` has just won over a contrary move or mark that may have come after it."""
    if not (before.said_unseen and after.corrected) or after.lay == before.said:
        return False
    contrary = [copy for copy in copies if copy.label == after.lay]
    if not contrary or any(_lay_there_before(copy, before.said_at) for copy in contrary):
        return False
    if after.lay == before.lay:  # a not-junk mark may be no act of the user's
        return after.mark == SPAM and before.mark != SPAM
    filed_by_us = after.verdict == after.lay or after.sorted_at
    was_moved = before.lay or (after.lay != HAM and not filed_by_us) or after.vouched
    return before.said_blindly and bool(was_moved)


def is_tagged(copy: Copy) -> bool:
    return copy.verdict == SPAM and copy.label != SPAM


def files_spam(histories: Iterable[History], now: float) -> bool:
    """Whether most of what we called spam went straight to Junk, by the recent mail if there is any."""
    called_spam = [each for each in histories if each.verdict == SPAM]
    recent = [each for each in called_spam if (each.delivered or now) > now - _TELLING_DAYS * DAY]
    filed = [_began_in_junk(each) for each in recent or called_spam]
    return filed.count(True) > filed.count(False)


def _began_in_junk(history: History) -> bool:
    was_moved = history.vouched or history.sorted_at
    return history.lay != SPAM if was_moved else history.lay == SPAM


def _most_telling(copies: Sequence[Copy]) -> list[Copy]:
    """Vouched copies outrank the others, and read ones outrank unread ones."""
    labelled = [copy for copy in copies if copy.label]
    vouched = [copy for copy in labelled if copy.vouched]
    return vouched or [copy for copy in labelled if not copy.unread] or labelled


def _is_our_move(history: History) -> bool:
    return history.sorted_at > history.moved_at


def _is_newly_marked(history: History, copy: Copy) -> bool:
    return copy.vouched and copy.mark == copy.label and copy.mark != history.mark


def _was_moved(history: History, copy: Copy) -> bool:
    """Whether the user put this copy under its new label, as against its arriving there."""
    if copy.vouched or not copy.in_account or _was_filed_elsewhere(copy):
        return True
    if is_later(copy.received, history.received) or (copy.unread and history.named):
        return False
    if not is_later(copy.delivered, history.delivered):
        return True
    # A newer file: some programs move mail by writing it anew, and a sender can repeat it.
    if copy.unread:
        return False
    return not (history.gone and (history.corrected or history.vouched))


def _outlasts_a_second_delivery(history: History) -> bool:
    is_known_spam = history.state == LEARNED and history.lay == SPAM
    return is_known_spam or history.corrected or history.vouched


def _after_move(history: History, copy: Copy, now: float) -> History:
    correction_stands = history.corrected and (
        history.said == copy.label
        or history.said_blindly
        or _lay_there_before(copy, history.said_at)
    )
    moved_at = history.said_at if correction_stands else max(now, history.said_at + 1e-3)
    return history._replace(state=LEARNED, vouched=True, moved_at=moved_at)


def _lying_as(history: History, copy: Copy, at: Circumstances) -> History:
    """The history of a message whose label is now that of `copy`."""
    state, vouched, since = LEARNED, history.vouched or copy.vouched, history.waiting_since
    sorted_here = copy.label == SPAM and _is_our_move(history)
    if is_tagged(copy) and not vouched:
        # Either a rescue from Junk, or spam that was only tagged. The first guess stands.
        vouched = at.files_spam and not copy.unread and history.state != TAGGED
        if not vouched and copy.in_account and history.state != LEARNED:
            state = UNREAD if copy.unread else TAGGED
    elif _was_filed_elsewhere(copy) and not sorted_here:
        vouched = True
    elif not vouched and history.state != LEARNED:
        if copy.unread:
            state = UNREAD
        elif _agrees(copy) or copy.maybe_unread or sorted_here:
            since = since or at.now
            arrived = since if sorted_here else min(copy.delivered or since, since)
            state = WAITING if arrived + at.wait_seconds > at.now else LEARNED
    return history._replace(
        said_unseen=False,
        said_blindly=False,
        lay=copy.label,
        state=state,
        vouched=vouched,
        mark=history.mark if copy.overrules_junk else copy.mark,
        named=not copy.in_account,
        delivered=copy.delivered,
        received=copy.received,
        verdict=copy.verdict,
        gone=False,
        waiting_since=since if state == WAITING else 0,
    )


def _agrees(copy: Copy) -> bool:
    return copy.label is not None and copy.verdict == copy.label.lower()


def _was_filed_elsewhere(copy: Copy) -> bool:
    """It lies in Junk or a class's folder against our verdict, so the user moved it there."""
    return copy.verdict is not None and copy.label != HAM and not _agrees(copy)


def _lay_there_before(copy: Copy, time: float) -> bool:
    return is_later(time - _COARSE_CLOCK_SECONDS, copy.unchanged_since)


def is_later(time: float | None, other: float | None) -> bool:
    return time is not None and other is not None and time > other
