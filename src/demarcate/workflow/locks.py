"""Telling a dead run's lock from a live one's."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from demarcate.workflow.provenance import RECORD

_STATE = Path(".snakemake")


def announce_run() -> None:
    """Mark this process as a live run until it ends. If it is the only one, clear what dead runs left.

    The kernel drops a file lock however its holder dies, which Snakemake's own lock files cannot do.
    """
    # Where the file system has no locks, nothing is known to be dead and nothing is cleared.
    with suppress(OSError):
        _STATE.mkdir(exist_ok=True)
        live = os.open(_STATE / "demarcate-runs", os.O_CREAT | os.O_RDWR, 0o666)
        with suppress(BlockingIOError):
            fcntl.flock(live, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _clear_our_locks()
        fcntl.flock(live, fcntl.LOCK_SH)


def _clear_our_locks() -> None:
    """Another workflow may be running in this folder; its locks name none of our files."""
    for lock in _STATE.glob("locks/*.lock"):
        listed = lock.read_bytes()
        if any(name.encode() in listed for name in (RECORD, "overview.json", "results/index.html")):
            lock.unlink()
