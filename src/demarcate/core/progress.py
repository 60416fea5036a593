"""Progress of long steps."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    """Show progress once a loop has taken five seconds: live on a terminal, else a line now and then."""
    return tqdm(items, desc=what, total=total, delay=5, mininterval=1 if sys.stderr.isatty() else 30)
