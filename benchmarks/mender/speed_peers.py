"""Each peer once, on the h5ad files of `speed`."""

from pathlib import Path

from benchmarks.bench import Bench, peer_bin
from benchmarks.mender.speed import tasks
from benchmarks.peer_inputs import banksy


def measure(bench: Bench) -> None:
    peer = [peer_bin("mender_peers") / "python", Path(__file__).with_name("peer.py")]
    for task in tasks(bench):
        for name in ("squidpy", "cellcharter"):
            task.run(bench, name, [*peer, name])
        task.run(bench, "banksy", banksy("cells"))
