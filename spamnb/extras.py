"""What to tell a user who lacks one of the optional packages."""

import os
import shlex
import sys
from importlib.util import find_spec

from spamnb.errors import UnavailableError

# As in pyproject.toml. No package index has spamnb, so `pip install spamnb[report]` would not do.
REQUIREMENTS = {
    "cluster": "dask[distributed]>=2024.12",
    "report": "matplotlib>=3.9",
    "sklearn": "scikit-learn>=1.6",
}


def missing_extra(feature: str, extra: str) -> UnavailableError:
    """The error for a `feature` that needs `extra`, with the command that installs it."""
    command = shlex.join([*_installer(), REQUIREMENTS[extra]])
    return UnavailableError(f"{feature} needs the {extra} extra; install it with: {command}")


def _installer() -> list[str]:
    """The command that adds a package to the environment that we run in."""
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return ["pipx", "inject", os.path.basename(sys.prefix)]
    if find_spec("pip") is None:  # uv leaves it out
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]
