"""The arguments with which cron and systemd run `train` and `sort`, unattended and elsewhere."""

from collections.abc import Mapping, Sequence
from typing import Any

from spamnb.cli.recipes.rendering import Values
from spamnb.cli.recipes.system import absolute
from spamnb.errors import UsageError
from spamnb.stores.imap.url import is_url, parse_url
from spamnb.stores.tree import Kind, mailboxes_under, stat_input

# By the names that click gives their values.
_PATHS = {"spam": "--spam", "ham": "--ham", "unlabelled": "--unlabelled"}
_LOGIN = {"password_command": "--password-command", "token_command": "--token-command"}
_READING = {
    "classes": "--class",
    "skip": "--skip",
    "plain": "--text",
    "text_column": "--text-column",
    "label_column": "--label-column",
}
TRAINS_OPTIONS = (*_PATHS, *_LOGIN, *_READING)


def schedule_values(given: Mapping[str, Any], default_mail: str) -> Values:
    """`training` and `sorting`, from the options of `recipe`."""
    paths = {name: tuple(map(_lasting, given[name])) for name in _PATHS}
    labelled = [path for some in paths.values() for path in some]
    accounts = list(map(_lasting, given["corpora"]))
    if given["maildir"] or not (accounts or labelled):
        accounts.append(_lasting(given["maildir"] or default_mail))
    login, either = _words(_LOGIN, given), " or ".join(_LOGIN.values())
    if all(given[name] for name in _LOGIN):
        raise UsageError(f"give {either}, not both")
    if not login and any(map(is_url, accounts + labelled)):
        raise UsageError(f"nobody will be there to type the password; give {either}")
    return {
        "training": [*_words(_READING, given), *_words(_PATHS, paths), *login, *accounts],
        "sorting": [*login, _account_to_sort(accounts)] if given["sort"] else [],
    }


def _lasting(path: str) -> str:
    """A name for this mail that holds in any working directory."""
    if is_url(path):
        parse_url(path)
        return path
    if path == "-":
        raise UsageError("a scheduled run has no standard input; name a path in place of -")
    stat_input(absolute(path))
    return absolute(path)


def _account_to_sort(accounts: Sequence[str]) -> str:
    if len(accounts) != 1:
        raise UsageError("--sort takes one account; name one Maildir or imaps:// URL")
    account = accounts[0]
    if not is_url(account) and all(
        box.kind is not Kind.MAILDIR for box in mailboxes_under(account)
    ):
        raise UsageError(
            f"{account} is no Maildir, so its mail cannot be moved safely; "
            "leave out --sort, and filter at delivery with `spamnb recipe procmail`"
        )
    return account


def _words(options: Mapping[str, str], given: Mapping[str, Any]) -> list[str]:
    """These options as they were typed."""
    words = []
    for name, option in options.items():
        value = given[name]
        if value is True:
            words.append(option)
        elif value:
            for one in value if isinstance(value, tuple) else [value]:
                words += [option, one]
    return words
