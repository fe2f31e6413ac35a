"""Join the folders of all the paths on a command line, so that each is there once."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spamnb.errors import BadInputError, UsageError
from spamnb.stores.layout import plan_corpus, plan_named
from spamnb.stores.tree import PICKED_FROM, Kind, Mailbox, stat_input


class _Claim(NamedTuple):
    """Of two paths that reach one folder, that with the greater claim says what it is."""

    closeness: int
    takes_it: bool
    by_option: bool


def plan_files(
    corpora: Sequence[str],
    named: Mapping[str, Sequence[str]],
    classes: Sequence[str],
    skip: Sequence[str],
    needs_junk: bool,
) -> list[Mailbox]:
    """`named` gives the paths of --spam, --ham and --unlabelled, by label."""
    for path in (*corpora, *(path for paths in named.values() for path in paths)):
        stat_input(path)
    plans = [
        (path, False, _plan_corpus(path, named, classes, skip, needs_junk)) for path in corpora
    ]
    plans += [
        (path, True, plan_named(path, label, skip)) for label in named for path in named[label]
    ]
    chosen: dict[str, tuple[_Claim, Mailbox]] = {}
    picked: dict[tuple[str, str | None], list[Mailbox]] = defaultdict(list)
    for path, by_option, plan in plans:
        if plan and plan[0].kind is Kind.PICKED:
            picked[plan[0].address, plan[0].label].append(plan[0])
            continue
        closeness = len(os.path.realpath(path))
        for mailbox in plan:
            claim = _Claim(closeness, mailbox.label is not None, by_option)
            old_claim, old = chosen.setdefault(mailbox.address, (claim, mailbox))
            if claim > old_claim:
                chosen[mailbox.address] = claim, mailbox
            elif claim == old_claim and by_option and old.label != mailbox.label:
                raise UsageError(
                    f"{path} is named as {old.label} and as {mailbox.label}; choose one"
                )
    return [mailbox for _, mailbox in chosen.values()] + list(map(_as_one, picked.values()))


def _as_one(picked: list[Mailbox]) -> Mailbox:
    """Files named one by one are a folder of their own, apart from the one that they lie in."""
    first, files = picked[0], tuple(dict.fromkeys(mailbox.name for mailbox in picked))
    one = first._replace(address=f"{first.address}{PICKED_FROM}{first.label}", files=files)
    if len(files) == 1:
        return one
    return one._replace(name=first.address, note=f"{len(files)} files {first.note}")


def _plan_corpus(
    path: str,
    named: Mapping[str, Sequence[str]],
    classes: Sequence[str],
    skip: Sequence[str],
    needs_junk: bool,
) -> list[Mailbox]:
    try:
        return plan_corpus(path, classes, skip, needs_junk)
    except BadInputError as error:
        if not named["spam"] and not named["ham"]:
            raise
        # Most likely the shell made several paths of `--spam Junk/*`.
        rule = "each --spam or --ham takes one path"
        if os.path.isdir(path):
            raise BadInputError(f"{error} ({rule})") from None
        raise UsageError(
            f"{rule}, so {path} has no label; name its folder, or repeat the option"
        ) from None
