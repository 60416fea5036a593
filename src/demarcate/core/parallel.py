"""Spreading pieces of work that release the GIL over the job's threads."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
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
    # OpenBLAS has one limit for the process, and MKL one for each thread.
    with one_blas_thread(), ThreadPoolExecutor(thread_count(), initializer=one_blas_thread) as pool:
        yield from progress(pool.map(work, pieces), what, len(pieces))


def few_at_a_time(work: Callable[[Piece], Result], pieces: Sequence[Piece], most: int) -> Iterator[Result]:
    """As `in_threads`, for pieces so large that memory should hold only about `most` of them."""
    if (n_threads := min(thread_count(), most, len(pieces))) < 2:
        yield from map(work, pieces)
        return
    with one_blas_thread(), ThreadPoolExecutor(n_threads, initializer=one_blas_thread) as pool:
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


@cache
def _thread_pools() -> ThreadpoolController:
    # numba multiplies with SciPy's BLAS, which must be loaded to be found.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()
