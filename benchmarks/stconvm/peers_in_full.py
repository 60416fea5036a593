"""Each peer with all its epochs on one section. This takes about 45 CPU minutes."""

from benchmarks.bench import Bench
from benchmarks.stconvm.runs import run_peer


def measure(bench: Bench) -> None:
    for name in ("spagcn", "stagate", "graphst"):
        run_peer(bench, name)
