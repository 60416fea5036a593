"""The process of one job: its threads, its log, and what the user sees when it fails."""

import errno
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from demarcate.core.threads import limit_threads
from demarcate.errors import InputError

SCHEDULER_PID = "DEMARCATE_SCHEDULER_PID"
STARTED, FAILED, FINISHED = "Started.", "Failed:", "Finished."


@contextmanager
def as_job(log: Path, threads: int) -> Iterator[list[str]]:
    """Wrap a job's work, imports included. Lines added to the yielded list go into its log."""
    limit_threads(threads)
    _leave_host_packages()
    if SCHEDULER_PID in os.environ:
        threading.Thread(target=_end_with, args=(int(os.environ[SCHEDULER_PID]),), daemon=True).start()
    lines = [FINISHED]
    try:
        log.write_text(STARTED, encoding="utf-8")
        yield lines
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        lines = [FAILED, _cause(error)]
        print(lines[1], file=sys.stderr)
    with suppress(OSError):  # On a full disk, the terminal has the cause.
        log.write_text("\n".join(lines) + "\n", encoding="utf-8")
    if lines[0] == FAILED:
        sys.exit(1)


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
