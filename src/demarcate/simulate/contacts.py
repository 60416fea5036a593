"""Hi-C maps with planted TADs, sub-TADs, loops, coverage biases and a gap."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demarcate.io.intervals import write_headerless

Positions = NDArray[np.int64]
_GRID = 25_000
_GAP = 1_000_000
_FARTHEST = 10_000_000
_LOOP_WIDTH = 20_000
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Chromosome:
    length: int
    gap: tuple[int, int]
    boundaries: Positions
    """With the ends of the chromosome and of the gap."""
    inner: Positions
    """Weak boundaries, between sub-TADs."""

    @property
    def tads(self) -> Positions:
        spans = np.column_stack([self.boundaries[:-1], self.boundaries[1:]])
        return spans[spans[:, 0] != self.gap[0]]


def plant_tads(length: int, seed: int) -> Chromosome:
    """TADs of 200 kb to 2 Mb on both arms; the long ones have two sub-TADs."""
    rng = np.random.default_rng(seed)
    gap = (start := length * 2 // 5 // _GRID * _GRID), start + _GAP
    arms = []
    for first, end in ((0, gap[0]), (gap[1], length)):
        sizes = np.clip(rng.lognormal(np.log(6e5), 0.5, length // 200_000), 2e5, 2e6) // _GRID * _GRID
        cuts = first + sizes.cumsum().astype(np.int64)
        arms.append(np.r_[first, cuts[cuts <= end - 200_000], end])
    chromosome = Chromosome(length, gap, np.concatenate(arms), np.empty(0, np.int64))
    long = chromosome.tads[np.diff(chromosome.tads)[:, 0] >= 800_000]
    return replace(chromosome, inner=long.sum(axis=1) // 2 // _GRID * _GRID)


def draw_contacts(
    chromosome: Chromosome, bin_size: int, contacts_per_mb: float, rng: np.random.Generator
) -> Iterator[pd.DataFrame]:
    """Poisson counts of the upper triangle, some rows at a time, as cooler's pixels."""
    middles = np.arange(0, chromosome.length, bin_size) + bin_size // 2
    n_bins, offsets = len(middles), np.arange(min(_FARTHEST // bin_size, len(middles)))
    tad, sub_tad = (np.searchsorted(cuts, middles) for cuts in (chromosome.boundaries, chromosome.inner))
    ends = np.r_[chromosome.boundaries, chromosome.length]
    after_start, before_end = middles - ends[tad - 1] < _LOOP_WIDTH, ends[tad] - middles < _LOOP_WIDTH
    bias = rng.lognormal(0, 0.25, n_bins) * ((middles < chromosome.gap[0]) | (middles > chromosome.gap[1]))
    decay = 1 / (offsets * bin_size + 10_000)
    decay *= contacts_per_mb * bin_size / 1e6 / (decay * np.where(offsets * bin_size < 3e5, 1, 0.4)).sum()
    step = max(1, _CELLS_AT_ONCE // len(offsets))
    for first in range(0, n_bins, step):
        rows = np.arange(first, min(first + step, n_bins))[:, None]
        columns = np.minimum(rows + offsets, n_bins - 1)
        within = np.where(sub_tad[rows] == sub_tad[columns], 1, 0.86) + (
            after_start[rows] & before_end[columns]
        )
        rate = np.where(tad[rows] == tad[columns], within, 0.4) * decay * bias[rows] * bias[columns]
        counts = rng.poisson(rate * (rows + offsets < n_bins))
        row, offset = np.nonzero(counts)
        yield pd.DataFrame(
            {"bin1_id": first + row, "bin2_id": first + row + offset, "count": counts[row, offset]}
        )


def write_cool(
    uri: str | Path, genome: Mapping[str, Chromosome], bin_size: int, contacts_per_mb: float, seed: int
) -> int:
    """Write the map and return how many cells are filled."""
    import cooler

    rng = np.random.default_rng(seed)
    bins = cooler.binnify(pd.Series({name: own.length for name, own in genome.items()}), bin_size)

    def pixels() -> Iterator[pd.DataFrame]:
        for name, own in genome.items():
            first = int((bins["chrom"] == name).argmax())
            for chunk in draw_contacts(own, bin_size, contacts_per_mb, rng):
                yield chunk + np.array([first, first, 0])

    unchecked = {"boundscheck": False, "dupcheck": False, "triucheck": False}
    cooler.create_cooler(str(uri), bins, pixels(), ordered=True, h5opts={"compression_opts": 1}, **unchecked)
    return int(cooler.Cooler(str(uri)).info["nnz"])


def write_tads(path: Path, genome: Mapping[str, Chromosome]) -> None:
    write_headerless(pd.DataFrame([(name, *span) for name, own in genome.items() for span in own.tads]), path)


def write_peaks(path: Path, genome: Mapping[str, Chromosome], share_of_boundaries: float, seed: int) -> None:
    """Peaks at some of the boundaries, and five a Mb anywhere."""
    rng = np.random.default_rng(seed)
    rows = []
    for name, own in genome.items():
        bound = own.boundaries[rng.random(len(own.boundaries)) < share_of_boundaries]
        starts = np.r_[
            bound + rng.normal(0, 8_000, len(bound)), rng.uniform(0, own.length, own.length // 200_000)
        ]
        outside_gap = (starts < own.gap[0]) | (starts > own.gap[1])
        starts = np.sort(starts[outside_gap & (starts > 0) & (starts < own.length - 300)]).astype(int)
        rows += [(name, start, start + 300) for start in starts]
    write_headerless(pd.DataFrame(rows), path)


def write_demo(folder: Path, seed: int) -> None:
    """Two replicates of a control, and a mutant that has lost every fifth boundary of chr1."""
    import cooler

    folder.mkdir(parents=True, exist_ok=True)
    control = {"chr1": plant_tads(30_000_000, seed), "chr2": plant_tads(18_000_000, seed + 1)}
    first = control["chr1"]
    lost = np.setdiff1d(first.boundaries[2:-1:5], first.gap)
    mutant = {**control, "chr1": replace(first, boundaries=np.setdiff1d(first.boundaries, lost))}
    for number, (name, genome) in enumerate(
        {"control_1": control, "control_2": control, "mutant": mutant}.items()
    ):
        finest = folder / f"{name}.cool"
        write_cool(finest, genome, _GRID, 40_000, seed + number)
        cooler.zoomify_cooler(str(finest), str(folder / f"{name}.mcool"), [_GRID, 2 * _GRID], chunksize=10**7)
        finest.unlink()
        write_tads(folder / f"{name}.true_tads.bed", genome)
    write_peaks(folder / "CTCF.bed", control, 0.85, seed)
    write_peaks(folder / "H3K4me3.bed", control, 0.3, seed + 1)
