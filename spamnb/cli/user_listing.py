"""Print the users' models, for `spamnb status --user-models`."""

import json
import os

from spamnb.cli.terminal import by_class, counted, printable, say, warn
from spamnb.errors import MissingInputError


def list_users(folder: str, site_folder: str, as_json: bool) -> None:
    from spamnb.server.users.overview import user_statuses  # not needed for a plain `status`

    if not os.path.isdir(folder):
        raise MissingInputError(f"{folder} is not a folder; give the daemon's --user-models")
    statuses = list(user_statuses(folder, site_folder))
    if not statuses:
        warn(f"no user has a model in {folder} yet")
    width = max((len(status["user"]) for status in statuses), default=0)
    for status in statuses:
        if as_json:
            say(json.dumps(status))
        elif "error" in status:
            say(f"{status['user']:<{width}}  {printable(status['error'])}")
        else:
            corrections = counted(status["corrections"], "correction")
            held = f"{by_class(status['messages'])} ({corrections})"
            say(f"{status['user']:<{width}}  {held}, weight {status['weight']:.2f}")
