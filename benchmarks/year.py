"""A year in one Maildir, through the real commands, with a user who corrects most mistakes."""

import os
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import Mail
from benchmarks.filters import Batch, Bogofilter, Spamnb
from benchmarks.measure import Job

DAYS, QUARTERS = 364, 4
MOST_MESSAGES = 3000
SORTED_AT_THE_START = 0.1
CORRECTED = 0.8
"""The share of mistakes that the user moves, on the day. The rest stay where they were filed."""
_JUNK_DAYS, _WAIT_DAYS, _DAY = 30, 7, 86_400
_FOLDERS = {"ham": "cur", "spam": ".Junk/cur"}


class Delivery(NamedTuple):
    quarter: int
    is_spam: bool
    called_spam: bool


@dataclass
class _Filed:
    mail: Mail
    """With the label of the folder that it lies in."""
    day: int
    sorted_by_user: bool


class _SpamnbAccount:
    """`filter` marks each message, which goes to the Inbox or to Junk, and cron runs `train`."""

    def __init__(self, spamnb: Spamnb, folder: Path) -> None:
        self._spamnb, self._folder = spamnb, folder
        self._start = time.time() - (DAYS + _JUNK_DAYS) * _DAY
        self._junk: list[tuple[int, Path]] = []
        self._count = 0
        for box in ("", ".Junk"):
            for part in ("cur", "new", "tmp"):
                (folder / "Maildir" / box / part).mkdir(parents=True)

    def deliver(self, mail: Mail) -> tuple[bool, bytes]:
        incoming = self._folder / "incoming"
        incoming.write_bytes(mail.raw)
        marked = Job([self._spamnb.command("filter")], incoming).output()
        return b"X-Spamnb: spam" in marked, marked

    def file(self, filed: _Filed) -> None:
        self._count += 1
        arrived = int(self._start + filed.day * _DAY)
        name = f"{arrived}.{self._count}.host:2,S"
        path = self._folder / "Maildir" / _FOLDERS[filed.mail.label] / name
        path.write_bytes(filed.mail.raw)
        os.utime(path, (arrived, arrived))
        if filed.mail.label == "spam":
            self._junk.append((filed.day, path))

    def train(self, today: int) -> None:
        while self._junk and self._junk[0][0] < today - _JUNK_DAYS:
            self._junk.pop(0)[1].unlink()
        # The year lies in the past, so the wait is lengthened to end a week before its today.
        wait = (time.time() - self._start) / _DAY - today + _WAIT_DAYS
        arguments = "--quiet", "--wait-days", str(wait), self._folder / "Maildir"
        Job([self._spamnb.command("train", *arguments)]).output()


class _BogofilterAccount:
    """Cron registers what the user has sorted, and what has lain in its folder for a week."""

    def __init__(self, bogofilter: Bogofilter, folder: Path) -> None:
        self._bogofilter, self._folder = bogofilter, folder
        self._waiting: list[_Filed] = []
        self._count = 0

    def deliver(self, mail: Mail) -> tuple[bool, bytes]:
        return self._bogofilter.score(self._batch([mail]))[0].called_spam, mail.raw

    def file(self, filed: _Filed) -> None:
        self._waiting.append(filed)

    def train(self, today: int) -> None:
        def is_due(filed: _Filed) -> bool:
            return filed.sorted_by_user or filed.day + _WAIT_DAYS <= today

        self._bogofilter.train(self._batch([each.mail for each in self._waiting if is_due(each)]))
        self._waiting = [each for each in self._waiting if not is_due(each)]

    def _batch(self, mails: Sequence[Mail]) -> Batch:
        self._count += 1
        return Batch(self._folder / str(self._count), mails)


def year_test(
    mails: Sequence[Mail], filters: tuple[Spamnb, Bogofilter], folder: Path, every: int
) -> list[list[Delivery]]:
    """Each filter's deliveries, when cron trains it `every` so many days."""
    accounts: list[_SpamnbAccount | _BogofilterAccount] = [
        _SpamnbAccount(filters[0], folder / "ours"),
        _BogofilterAccount(filters[1], folder / "theirs"),
    ]
    return [_year(mails[:MOST_MESSAGES], account, every) for account in accounts]


def _year(
    mails: Sequence[Mail], account: _SpamnbAccount | _BogofilterAccount, every: int
) -> list[Delivery]:
    cut = int(len(mails) * SORTED_AT_THE_START)
    for mail in mails[:cut]:
        account.file(_Filed(mail, -_WAIT_DAYS, sorted_by_user=True))
    arriving, user, deliveries = mails[cut:], random.Random(0), []
    for day in range(DAYS):
        if day % every == 0:
            account.train(day)
        for mail in arriving[len(arriving) * day // DAYS : len(arriving) * (day + 1) // DAYS]:
            called_spam, delivered = account.deliver(mail)
            filed_as = "spam" if called_spam else "ham"
            corrects = user.random() < CORRECTED and filed_as != mail.label
            account.file(
                _Filed(Mail(mail.label if corrects else filed_as, delivered), day, corrects)
            )
            deliveries.append(Delivery(day * QUARTERS // DAYS, mail.label == "spam", called_spam))
    return deliveries
