"""Whole processes, imports included: the preset against scikit-learn, the default against cooltools."""

import sys
from pathlib import Path

import cooler
import numpy as np
import pandas as pd

from benchmarks.atlantic import maps
from benchmarks.atlantic.accuracy import band_of, record_ctcf
from benchmarks.bench import SEEDS, Bench, peer_bin
from demarcate.analysis.boundaries import boundary_f1
from demarcate.io.intervals import read_domains
from demarcate.methods.atlantic.preprocess import balanced_bands
from demarcate.methods.atlantic.settings import AtlanticSettings

_COOLTOOLS = '"$0/cooler" balance -f -p 1 "$1" && "$0/cooltools" insulation "$1" "$2" --threshold Li -o "$3"'


def measure(bench: Bench) -> None:
    against_scikit_learn(bench, "chr20_25kb_paper", bench.data / maps.CHR20, 25_000)
    uri = f"{bench.data}/{maps.CHR20}::/resolutions/25000"
    against_cooltools(bench, "chr20_25kb", uri, bench.data / maps.CTCF_HG19)


def _ours(bench: Bench, dataset: str, path: Path, bin_size: int, preset: str) -> np.ndarray:
    out = bench.scratch / "ours.bed"
    command = [sys.executable, "-c", maps.CALL, path, bin_size, preset, out]
    bench.run_unrecorded(command)
    for seed in SEEDS:
        bench.run(dataset, "demarcate", command, seed=seed)
    return _edges(out, bin_size)


def _edges(bed: Path, bin_size: int) -> np.ndarray:
    return -(-read_domains(bed)[["start", "end"]].to_numpy() // bin_size)


def against_scikit_learn(bench: Bench, dataset: str, path: Path, bin_size: int) -> None:
    ours = _ours(bench, dataset, path, bin_size, "paper")
    band = next(balanced_bands(maps.opened(path), AtlanticSettings(preset="paper", bin_size=bin_size), {}))
    matrix, out = bench.scratch / "balanced.npy", bench.scratch / "theirs.bed"
    np.save(matrix, band.rows(0, band.n_bins))
    script = Path(__file__).with_name("peer_optics.py")
    bench.run(dataset, "scikit-learn", [sys.executable, script, matrix, bin_size, out])
    bench.record(dataset, "demarcate", "f1_with_scikit_learn", boundary_f1(ours, _edges(out, bin_size), 0))


def against_cooltools(bench: Bench, dataset: str, uri: str, peaks: Path) -> None:
    # `cooler balance` writes into its input.
    copy, out = bench.scratch / f"{dataset}.cool", bench.scratch / "insulation.tsv"
    cooler.fileops.cp(uri, str(copy))
    band = band_of(maps.opened(copy))
    ours = _ours(bench, dataset, copy, band.bin_size, "default")
    record_ctcf(bench, dataset, "demarcate", band, np.unique(ours), peaks)
    window = 10 * band.bin_size
    command = ["sh", "-c", _COOLTOOLS, peer_bin("cooltools"), copy, window, out]
    bench.run_unrecorded(command)
    bench.run(dataset, "cooltools", command)
    table = pd.read_csv(out, sep="\t")
    # cooltools names a bin; its edge is taken as for our own insulation baseline.
    bins, score = (
        np.flatnonzero(table[f"is_boundary_{window}"]),
        table[f"log2_insulation_score_{window}"].to_numpy(),
    )
    record_ctcf(bench, dataset, "cooltools", band, bins + (score[bins + 1] < score[bins - 1]), peaks)
