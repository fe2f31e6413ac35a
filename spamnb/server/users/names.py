"""Which folder holds a user's model. `Bob`, `bob` and `bob@` one of our domains are one user."""

import os
import pwd
import re
from collections.abc import Iterable

_LONGEST_FILE_NAME = 255


class Users:
    def __init__(self, folder: str, domains: Iterable[str] = ()) -> None:
        self._folder = folder
        self._domains = {domain.lower() for domain in domains}
        self._listed_at: int | None = None
        self._stored: dict[str, str] = {}

    def canonical(self, name: str) -> str:
        """The spelling that all of a user's names share."""
        local, _, domain = name.rpartition("@")
        if local and domain.lower() in self._domains:
            name = local
        lower = name.lower()
        # The system's accounts `Bob` and `bob` are two people, whatever mail makes of them.
        return name if name != lower and _is_account(name) and _is_account(lower) else lower

    def model_of(self, name: str) -> str | None:
        """Where the user's model is or would be. None if the name cannot have one."""
        canonical = self.canonical(name)
        if not (_is_file_name(name) and _is_file_name(canonical)):
            return None
        for spelling in dict.fromkeys((name, canonical)):
            if os.path.lexists(path := f"{self._folder}/{spelling}"):
                return path
        stored = self._stored_names()
        # Mail to bob+shop is bob's.
        if (
            canonical not in stored
            and (bare := re.sub(r"(?<=.)\+[^@]*", "", name, count=1)) != name
        ):
            return self.model_of(bare)
        return f"{self._folder}/{stored.get(canonical, canonical)}"

    def _stored_names(self) -> dict[str, str]:
        """The folders' names, by their canonical spelling."""
        try:
            changed = os.stat(self._folder).st_mtime_ns
            if changed != self._listed_at:
                self._stored = {self.canonical(name): name for name in user_names(self._folder)}
                self._listed_at = changed
        except OSError:
            return {}  # opening the model, or learning, will name the fault
        return self._stored


def user_names(folder: str) -> list[str]:
    """The names that models are stored under, in order."""
    with os.scandir(folder) as entries:
        return sorted(each.name for each in entries if each.is_dir() and _is_file_name(each.name))


def _is_file_name(name: str) -> bool:
    is_plain = name.isprintable() and "/" not in name and not name.startswith(".")
    return is_plain and 0 < len(os.fsencode(name)) <= _LONGEST_FILE_NAME


def _is_account(name: str) -> bool:
    try:
        return pwd.getpwnam(name).pw_name == name
    except (KeyError, ValueError):
        return False
