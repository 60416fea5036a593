"""Progress of long steps."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


class _Unwatched(tqdm):
    """tqdm's own thread may hold its lock just when the process forks."""

    monitor_interval = 0


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    """Show progress once a loop has taken five seconds: live on a terminal, else a line now and then."""
    interval = 1 if sys.stderr.isatty() else 30
    return _Unwatched(items, desc=what, total=total, delay=5, mininterval=interval, miniters=1)
