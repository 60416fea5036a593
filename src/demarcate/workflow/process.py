"""The process of one job: its threads, its log, and what the user sees when it fails."""

import errno
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from demarcate.core.threads import limit_threads, thread_count
from demarcate.errors import InputError

SCHEDULER_PID = "DEMARCATE_SCHEDULER_PID"
_STARTED, _FAILED, _FINISHED = "Started", "Failed", "Finished"


def prepare_process() -> None:
    """Call before any numerical library is imported. Snakemake has set OpenMP's threads, but not numba's."""
    limit_threads(thread_count())
    _leave_host_packages()
    if (scheduler := int(os.environ.get(SCHEDULER_PID, os.getpid()))) != os.getpid():
        os.environ.setdefault("DEMARCATE_JOBS_PER_GPU", "1")
        threading.Thread(target=_end_with, args=(scheduler,), daemon=True).start()


@contextmanager
def logged(log: Path, title: str) -> Iterator[list[str]]:
    """Turn a failure into its cause. Lines added to the yielded list go into the log."""
    state = _FINISHED
    lines: list[str] = []
    try:
        log.write_text(f"{_STARTED}: {title}\n", encoding="utf-8")
        yield lines
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        state, lines = _FAILED, [_cause(error)]
        print(lines[0], file=sys.stderr)
    with suppress(OSError):  # On a full disk, the terminal has the cause.
        log.write_text("\n".join([f"{state}: {title}", *lines, ""]), encoding="utf-8")
    if state == _FAILED:
        sys.exit(1)


def failures(logs: Iterable[Path]) -> str:
    """Why the jobs of these logs failed: on a cluster nothing else reaches the terminal."""
    titles = {}
    for log in logs:
        head, _, cause = log.read_text(encoding="utf-8", errors="replace").partition("\n")
        state, _, title = head.partition(": ")
        if state in (_FAILED, _STARTED):
            titles[cause.strip() or "It was stopped from outside, often for lack of memory or time."] = title
    return "".join(f"\n{title} failed:\n{cause}\n" for cause, title in titles.items())


def cancel_scheduler_timers() -> None:
    """Snakemake's limit on the rate of jobs leaves timers of a second, and Python waits for them at exit."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and "JobScheduler" in repr(thread.function):
            thread.cancel()


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk of {Path.cwd()} is full. Free some space and run the same command again."
    if isinstance(error, MemoryError):
        return "The job ran out of memory. Use fewer cores, so that fewer jobs share it, or a larger machine."
    return traceback.format_exc()


def _leave_host_packages() -> None:
    """Snakemake appends its own packages to a conda environment's, which would undo the pins."""
    if Path(os.environ.get("CONDA_PREFIX", "/")) == Path(sys.prefix) and Path(f"{sys.prefix}.yaml").exists():
        sys.path[:] = [entry for entry in sys.path if entry.startswith(sys.prefix)]


def _end_with(scheduler: int) -> None:
    """A killed Snakemake cannot end its jobs, so each watches for that."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(scheduler)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(1)
