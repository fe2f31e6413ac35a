"""The methods that a model can be fitted by, and what sets each apart."""

from typing import NamedTuple


class Method(NamedTuple):
    alpha: float = 1.0
    """The default."""
    smoothed: bool = True
    """Alpha has an effect."""
    measured: bool = False
    """It reads a message's measurements, and not its tokens."""
    takes_unlabelled: bool = False
    always_calibrated: bool = False


DEFAULT_METHOD = "weighted"
METHODS = {
    # This and tfidf weigh a token at well under 1, which Laplace's alpha of 1 would swamp.
    DEFAULT_METHOD: Method(alpha=0.1, always_calibrated=True),
    "bernoulli": Method(takes_unlabelled=True),
    "multinomial": Method(takes_unlabelled=True),
    "tfidf": Method(alpha=0.01, takes_unlabelled=True),
    "complement": Method(takes_unlabelled=True),
    "gaussian": Method(measured=True, smoothed=False),
    "kernel": Method(measured=True, smoothed=False),
    "categorical": Method(measured=True),
}
