"""What each user's model holds, for `spamnb status --user-models`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from spamnb.errors import SpamnbError
from spamnb.scoring.scorer import Scorer
from spamnb.server.models import refuse_links
from spamnb.server.users.names import user_names
from spamnb.server.users.personal import own_weight


def user_statuses(folder: str, site_folder: str) -> Iterator[dict[str, Any]]:
    """One for each model in the folder. One that cannot be read has only a name and an `error`."""
    site = None
    with suppress(SpamnbError, OSError):
        site = Scorer.open(site_folder)
    for name in user_names(folder):
        path = os.path.join(folder, name)
        try:
            refuse_links(path)
            own = Scorer.open(path)
        except (SpamnbError, OSError) as error:
            yield {"user": name, "error": str(error)}
        else:
            yield {
                "user": name,
                "messages": own.messages,
                "corrections": own.facts.corrections,
                "weight": own_weight(own, site),
            }
