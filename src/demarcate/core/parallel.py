"""Spreading pieces of work that release the GIL over the job's threads."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from demarcate.core.progress import progress
from demarcate.core.threads import thread_count

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def in_threads(work: Callable[[Piece], Result], pieces: Sequence[Piece], what: str) -> Iterator[Result]:
    """The results in order. Meanwhile BLAS keeps to one thread in each of ours."""
    if thread_count() == 1 or len(pieces) < 2:
        yield from map(work, progress(pieces, what))
        return
    with _pool(thread_count()) as pool:
        yield from progress(pool.map(work, pieces), what, len(pieces))


def few_at_a_time(work: Callable[[Piece], Result], pieces: Iterable[Piece], most: int) -> Iterator[Result]:
    """As `in_threads`, for pieces so large that memory should hold only about `most` of them."""
    if (n_threads := min(thread_count(), most)) < 2:
        yield from map(work, pieces)
        return
    with _pool(n_threads) as pool:
        pending: deque[Future[Result]] = deque()
        for piece in pieces:
            pending.append(pool.submit(work, piece))
            if len(pending) > n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def side_by_side(**tasks: Callable[[], Any]) -> dict[str, Any]:
    """Each task's result by its name. The longest should come first."""
    return dict(zip(tasks, in_threads(lambda task: task(), list(tasks.values()), "Analyses"), strict=True))


def one_blas_thread() -> AbstractContextManager[object]:
    """For many small products, each of which would take longer to share out than to compute."""
    return _thread_pools().limit(limits=1, user_api="blas")


@contextmanager
def _pool(n_threads: int) -> Iterator[ThreadPoolExecutor]:
    started: list[int] = []

    def begin() -> None:
        started.append(threading.get_native_id())
        # OpenBLAS has one limit for the process, and MKL one for each thread.
        one_blas_thread()

    with one_blas_thread(), ThreadPoolExecutor(n_threads, initializer=begin) as pool:
        yield pool
    # A joined thread still frees its MKL buffers, under a lock. A process forked then would hang for ever.
    while any(Path(f"/proc/self/task/{thread}").exists() for thread in started):
        time.sleep(1e-5)


@cache
def _thread_pools() -> ThreadpoolController:
    # numba multiplies with SciPy's BLAS, which must be loaded to be found.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()
