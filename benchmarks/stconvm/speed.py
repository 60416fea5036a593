"""From counts and image to domains beside BANKSY, on one core, with imports and reading."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import SEEDS, Bench, Command
from benchmarks.peer_inputs import banksy, write_plain_h5ad
from demarcate.analysis.partitions import agreement
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_labelled, read_spatial

SECTION = "151674"
N_LAYERS = 7
_OURS = (
    "import sys, demarcate; spots = demarcate.read(sys.argv[1]); "
    "demarcate.stconvm(spots, n_domains=sys.argv[2], seed=int(sys.argv[3]), denoise=False, device='cpu', "
    "network=sys.argv[4], use_image=sys.argv[4]); "
    "spots.obs['stconvm'].to_csv('domains.tsv', index=False, header=False)"
)


def measure(bench: Bench) -> None:
    folder = section_folder(bench)
    plain = write_plain_h5ad(read_spatial(Sample(sample=SECTION, path=folder)), bench.scratch / "spots.h5ad")
    peer = [*banksy("visium"), plain, N_LAYERS, "domains.tsv"]
    for command in (ours(folder), peer):
        bench.run_unrecorded(command)
    for seed in SEEDS:
        own = {"demarcate": ours(folder, seed), "demarcate:no_networks": ours(folder, seed, networks=False)}
        for tool, command in {**own, "banksy": peer}.items():
            bench.run(SECTION, tool, command, seed=seed)
            record_ari(bench, SECTION, tool, folder, seed)


def section_folder(bench: Bench) -> Path:
    return bench.data / "visium/dlpfc" / SECTION


def ours(folder: Path, seed: int = 0, *, networks: bool = True) -> Command:
    return [sys.executable, "-c", _OURS, folder, N_LAYERS, seed, networks]


def record_ari(bench: Bench, dataset: str, tool: str, folder: Path, seed: int = 0) -> None:
    """Of domains.tsv, which has a line for each spot, in the order of the count matrix."""
    _, truth = read_labelled(Sample(sample="spots", path=folder, labels={"path": folder / "labels.tsv"}))
    found = pd.Series(np.loadtxt(bench.scratch / "domains.tsv"), truth.index)
    bench.record(dataset, tool, "ARI", agreement(truth, found)["ARI"], seed=seed)
