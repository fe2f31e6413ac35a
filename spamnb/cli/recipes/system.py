"""What a recipe needs to know of this machine."""

import grp
import os
import pwd
import shutil
import subprocess
from contextlib import suppress


def absolute(path: str) -> str:
    """Links stay unresolved, as an upgrade may move what they point to."""
    return os.path.abspath(os.path.expanduser(path))


def owner(path: str) -> str | None:
    with suppress(OSError, KeyError):
        return pwd.getpwuid(os.stat(path).st_uid).pw_name
    return None


def has_account(name: str) -> bool:
    try:
        pwd.getpwnam(name)
    except KeyError:
        return False
    return True


def group_of(account: str) -> str:
    """Its main group or, if it does not exist yet, the one that useradd will make."""
    with suppress(KeyError):
        return grp.getgrgid(pwd.getpwnam(account).pw_gid).gr_name
    return account


def find_program(name: str) -> str | None:
    """Also in the folders that only root has in PATH."""
    return shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/local/sbin")


def ask(name: str, *arguments: str) -> str:
    """What a program prints. Empty if it is not installed."""
    if not (program := find_program(name)):
        return ""
    done = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    return os.fsdecode(done.stdout).strip()
