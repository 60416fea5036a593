import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from demarcate.core.parallel import in_threads


def test_blas_keeps_to_one_thread_in_each_worker_and_gets_its_own_back(monkeypatch):
    def blas_threads(_=None):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert list(in_threads(np.square, [1, 2, 3], "Squares")) == [1, 4, 9]
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        assert list(in_threads(blas_threads, range(4), "Limits")) == [{1}] * 4
        assert blas_threads() == before
