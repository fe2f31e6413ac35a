"""Faults that a user can mend. Each message is one line: the cause, then the remedy."""


class SpamnbError(Exception):
    """The base of every error that spamnb raises on purpose."""


class UsageError(SpamnbError):
    """The options contradict each other or are out of range."""


class MissingInputError(SpamnbError):
    """A path does not exist or holds no mail."""


class BadInputError(SpamnbError):
    """The input exists but cannot be used as it is."""


class UnreadableMailError(BadInputError):
    """One message is not mail, or is past a limit."""


class NoModelError(SpamnbError):
    """Nothing has been trained in the model's folder."""


class DamagedModelError(SpamnbError):
    """A file of the model fails its checks."""


class NewerModelError(SpamnbError):
    """A later release wrote the model."""


class BusyError(SpamnbError):
    """Another writer held the model for longer than we wait."""


class UnavailableError(SpamnbError):
    """An optional package or an outside service is missing."""
