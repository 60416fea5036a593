"""Importing the large libraries without the garbage collector, whose passes would add a quarter."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_FROZEN_BY_PYTHON = 5000
"""More are frozen only on purpose, which must not be undone."""


@contextmanager
def collector_paused() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # This moves all objects to the oldest generation, which spares them two passes on the way there.
        if gc.get_freeze_count() < _FROZEN_BY_PYTHON:
            gc.freeze()
            gc.unfreeze()
        if was_on:
            gc.enable()
