"""Telling a dead run's lock from a live one's."""

import fcntl
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

_STATE = Path(".snakemake")
_OUR_FILES = re.compile(
    rb"provenance\.json|demarcate/outdated|results/index\.html|work/benchmark/\w+_data\.txt"
)


def announce_run() -> bool:
    """Mark this process as a live run until it ends. If it is the only one, clear what dead runs left.

    The kernel drops a file lock however its holder dies, which Snakemake's own lock files cannot do.
    Returns whether no other run is known to be alive.
    """
    is_alone = True
    # Where the file system has no locks, nothing is known to be dead and nothing is cleared.
    with suppress(OSError):
        _STATE.mkdir(exist_ok=True)
        live = _lock_file(_STATE.absolute() / "demarcate-runs")
        try:
            fcntl.flock(live, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _clear_our_locks()
        except BlockingIOError:
            is_alone = False
        fcntl.flock(live, fcntl.LOCK_SH)
    return is_alone


@cache
def _lock_file(path: Path) -> int:
    return os.open(path, os.O_CREAT | os.O_RDWR, 0o666)


def _clear_our_locks() -> None:
    """Another workflow may be running in this folder; its locks name none of our files."""
    for lock in _STATE.glob("locks/*.lock"):
        if _OUR_FILES.search(lock.read_bytes()):
            lock.unlink()
