"""The slow peers, once each, on the h5ad files of `speed`."""

from benchmarks.bench import Bench
from benchmarks.mender.speed import peer, tasks
from benchmarks.peer_inputs import banksy


def measure(bench: Bench) -> None:
    for task in tasks(bench):
        task.run(bench, "squidpy", peer("squidpy"))
        task.run(bench, "banksy", banksy("cells"))
