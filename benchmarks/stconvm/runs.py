"""Timing whole processes, imports and reading included, and scoring what they wrote."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench, peer_bin
from demarcate.metrics.partitions import agreement

SECTION = "151674"
N_LAYERS = 7
_HERE = Path(__file__).parent


def section_folder(bench: Bench) -> Path:
    return bench.data / "visium/dlpfc" / SECTION


def run_ours(
    bench: Bench, dataset: str, folder: Path, n_domains: int, *, seed: int = 0, threads: int = 1
) -> None:
    tool = "demarcate" if threads == 1 else f"demarcate:{threads}_threads"
    command = [sys.executable, "-m", "benchmarks.stconvm.ours", folder, n_domains, seed]
    bench.run(dataset, tool, command, threads=threads, seed=seed)
    _score(bench, dataset, tool, folder, seed)


def run_peer(bench: Bench, name: str, epochs: int | None = None) -> None:
    """With `epochs`, the time of the others is extrapolated, and the half-trained result is not scored."""
    command = [peer_bin("stconvm_peers") / "python", _HERE / "peer.py", name, section_folder(bench), N_LAYERS]
    if epochs is None:
        bench.run(SECTION, name, command)
        _score(bench, SECTION, name, section_folder(bench), 0)
        return
    short = Bench(bench.method, bench.scratch)
    left_out = float(short.run(SECTION, f"{name}, {epochs} epochs", [*command, epochs]).split()[-1])
    measured = {metric: value for _, _, _, metric, value, _, _ in short.rows}
    for metric in ("cpu_seconds", "wall_seconds"):
        bench.record(SECTION, name, metric, measured[metric] + left_out, note="extrapolated")
    bench.record(SECTION, name, "peak_mb", measured["peak_mb"])


def _score(bench: Bench, dataset: str, tool: str, folder: Path, seed: int) -> None:
    found = pd.read_csv(bench.scratch / "domains.tsv", sep="\t", header=None, index_col=0)[1]
    truth = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)["label"]
    bench.record(dataset, tool, "ARI", agreement(truth.reindex(found.index), found)["ARI"], seed=seed)
