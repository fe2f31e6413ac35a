"""Refuse a large import that a mail server's memory limit leaves no room for."""

import sys

# NumPy and SciPy each map about 90 MB, and 32 MB more for their first product of matrices.
_LIBRARY_BYTES = 128 << 20


def require_room_for(library: str) -> None:
    """An import that runs out of memory may crash, or hang while the model is locked."""
    if library in sys.modules:
        return
    import mmap  # classifying one message need not wait for it

    try:
        mmap.mmap(-1, _LIBRARY_BYTES, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ).close()
    except OSError:
        raise MemoryError from None
