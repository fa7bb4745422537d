"""Keeping Python's cycle collector from scanning a large tree again and again while it is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

NEW_OBJECTS = 50_000  # between collections; Python's default is 700 to 2,000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Raise the collector's first threshold, unless it is higher already or collection is off.

    Cycles are still collected, so a user's functions may run inside.
    """
    threshold = gc.get_threshold()[0]
    if not 0 < threshold < NEW_OBJECTS:
        yield
        return
    gc.set_threshold(NEW_OBJECTS)
    try:
        yield
    finally:
        if gc.get_threshold()[0] == NEW_OBJECTS:  # or else the program has set its own since
            gc.set_threshold(threshold)
