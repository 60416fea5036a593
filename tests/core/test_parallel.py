import threading
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from demarcate.core.parallel import few_at_a_time, in_threads


def test_blas_keeps_to_one_thread_in_each_worker_and_gets_its_own_back(monkeypatch):
    def blas_threads(_=None):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert list(in_threads(np.square, [1, 2, 3], "Squares")) == [1, 4, 9]
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        assert list(in_threads(blas_threads, range(4), "Limits")) == [{1}] * 4
        assert blas_threads() == before


def test_large_pieces_come_in_order_and_few_are_begun_before_they_are_asked_for(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    begun = []
    results = few_at_a_time(lambda piece: begun.append(piece) or piece**2, range(20), 2)
    assert next(results) == 0
    results.close()  # waits for all that was begun
    assert sorted(begun) == [0, 1, 2]
    assert list(few_at_a_time(np.square, range(20), 2)) == [piece**2 for piece in range(20)]


def test_the_system_has_ended_every_worker_before_the_process_goes_on_and_may_fork(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    square = np.ones((200, 200), np.float32)

    def task_of_worker(_):
        np.matmul(square, square.copy())
        return Path(f"/proc/self/task/{threading.get_native_id()}")

    for _ in range(300):
        assert not any(task.exists() for task in list(in_threads(task_of_worker, range(2), "Tasks")))
