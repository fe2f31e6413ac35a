"""How far a share that was counted may lie from the true one."""

from scipy.special import betaincinv

_TAIL = 0.025


def interval(count: int, total: int) -> tuple[float, float]:
    """The exact (Clopper-Pearson) 95% interval for `count` out of `total`, as two shares."""
    low = betaincinv(count, total - count + 1, _TAIL) if count else 0.0
    high = betaincinv(count + 1, total - count, 1 - _TAIL) if count < total else 1.0
    return float(low), float(high)
