"""Compartments, what is called where they are the only pattern, and maps with small or nested domains."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import demarcate
from benchmarks.atlantic import maps
from benchmarks.bench import SEEDS, Bench
from demarcate.analysis.boundaries import boundary_f1
from demarcate.errors import InputConcern
from demarcate.io.contacts.text import one_chromosome
from demarcate.io.intervals import read_intervals
from demarcate.methods.atlantic.tables import Domains
from demarcate.simulate.contact_patterns import blocks, checkerboard, draw_map, random_edges

N_DRAWS, N_BINS = 20, 800
DEPTHS = (100, 1_000, 20_000)


def called(pattern: np.ndarray, depth: int, rng: np.random.Generator, bin_size: int = 25_000) -> Domains:
    """With no setting at all."""
    return demarcate.atlantic(one_chromosome(Path("map"), draw_map(pattern, depth, rng), "c", bin_size))


def measure(bench: Bench) -> None:
    warnings.simplefilter("ignore", InputConcern)
    for depth in DEPTHS:
        _checkerboards(bench, depth)
    for dataset, path, chrom in (("chr20_25kb", maps.CHR20, "chr20"), ("chr21_10kb", maps.CHR21, "chr21")):
        found = demarcate.atlantic(
            bench.data / path, peaks={"CTCF": bench.data / maps.CTCF_HG19}, genome="hg19"
        )
        bench.record(
            dataset, "demarcate", "r_with_calder", r_with_calder(found.compartments, bench.data, chrom)
        )
        bench.record(dataset, "demarcate", "switches", found.boundaries["compartment_switch"].sum())
    for dataset, bin_size, least, most in (
        ("yeast_like_200bp", 200, 10, 40),
        ("fly_like_2kb", 2_000, 8, 50),
        ("fly_like_5kb", 5_000, 5, 25),
    ):
        for seed in SEEDS:
            edges = random_edges(2_000, least, most, rng := np.random.default_rng(seed))
            found = called(blocks(edges, 2), 500, rng, bin_size)
            f1 = boundary_f1(found.tads[["start", "end"]].to_numpy(), edges * bin_size, 2 * bin_size)
            bench.record(dataset, "demarcate", "boundary_f1", f1, seed=seed)


def _checkerboards(bench: Bench, depth: int) -> None:
    boards = []
    for seed in range(N_DRAWS):
        rng = np.random.default_rng(seed)
        found = called(checkerboard(edges := random_edges(N_BINS, 15, 50, rng), 2), depth, rng)
        inner = found.boundaries[found.boundaries["position"].between(1, N_BINS * 25_000 - 1)]
        switches = inner["compartment_switch"]
        boards.append((len(edges) - 1, len(found.tads), switches.sum(), (~switches).sum()))
    for metric, mean in zip(("blocks", "tads", "switches", "unmarked"), np.mean(boards, 0), strict=True):
        bench.record(f"checkerboard_{depth}", "demarcate", metric, mean)


def r_with_calder(compartments: pd.DataFrame, data: Path, chrom: str) -> float:
    """Over steps of 25 kb."""
    calder = read_intervals(data / maps.CALDER)
    calder = calder[calder["chrom"] == chrom].astype({"score": float})
    middles = np.arange(12_500, compartments["end"].max(), 25_000)

    def sampled(table: pd.DataFrame, column: str) -> pd.Series:
        spans = pd.IntervalIndex.from_arrays(table["start"], table["end"], closed="left")
        return pd.Series(table[column].to_numpy(), spans).reindex(middles)

    return sampled(compartments, "eigenvector").corr(sampled(calder, "score"))
