"""Keeping every library to the job's threads."""

import os

_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


def limit_threads(threads: int) -> None:
    """Call before any numerical library is imported: each reads its variable once."""
    os.environ.update(dict.fromkeys(_VARIABLES, str(threads)))
    # The libraries bring several thread pools, and an idle one that spins slows the busy one.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")


def thread_count() -> int:
    """How many threads code that starts its own may use."""
    return int(os.environ.get("OMP_NUM_THREADS", "").split(",")[0] or os.cpu_count() or 1)
