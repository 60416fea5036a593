"""Where the answer could mislead: the number of domains, tissue cores, and batches."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

import demarcate
from benchmarks.bench import Bench
from demarcate.analysis.partitions import agreement
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_labelled
from demarcate.io.spatial.stack import stack_samples

PLAIN = {"use_image": False, "denoise": False}


def measure(bench: Bench) -> None:
    _cores(bench)
    _lesion(bench)
    _patients(bench)
    _numbers(bench)


def _dlpfc(bench: Bench, section: str = "151673") -> tuple[AnnData, pd.Series]:
    folder = bench.data / "visium/dlpfc" / section
    return read_labelled(Sample(sample=section, path=folder, labels={"path": folder / "labels.tsv"}))


def her2st(bench: Bench, name: str) -> AnnData:
    folder = bench.data / "visium/her2st" / name
    files = {"path": folder / f"{name}.tsv.gz", "positions": folder / f"{name}_selection.tsv"}
    return read_labelled(Sample(sample=name, **files))[0]


def _in_slices(counts: sparse.csr_matrix, xy: np.ndarray, slices: Sequence[int]) -> AnnData:
    obs = pd.DataFrame({"slice": pd.Categorical(map(str, slices))}).rename(index=str)
    return AnnData(counts, obs=obs, obsm={"spatial": xy})


def _numbers(bench: Bench) -> None:
    """Seeds 0 to 2 are in the section `accuracy`."""
    for section in ("151673", "151674"):
        spots = _dlpfc(bench, section)[0]
        for seed in (3, 4):
            demarcate.stconvm(spots, denoise=False, seed=seed)
            bench.record(
                f"counts/{section}", "demarcate:open", "n_domains", spots.obs["stconvm"].nunique(), seed=seed
            )


def _cores(bench: Bench) -> None:
    spots, truth = _dlpfc(bench)
    xy = np.asarray(spots.obsm["spatial"], float)
    places = np.minimum(5 * (xy - xy.min(axis=0)) // np.ptp(xy, axis=0), 4).astype(int)
    for name, slices in (("whole", 0 * places[:, 0]), ("25_cores", places @ [5, 1])):
        cut = _in_slices(spots.X, xy, slices)
        demarcate.stconvm(cut, **PLAIN, n_domains=7)
        bench.record(
            f"cores/{name}", "demarcate", "ARI", agreement(truth.array, cut.obs["stconvm"].array)["ARI"]
        )


def _lesion(bench: Bench) -> None:
    """Two halves of a section's molecules. One gains a round lesion, and 30% of its genes rise 8-fold."""
    (spots, truth), rng = _dlpfc(bench), np.random.default_rng(0)
    xy, first = np.asarray(spots.obsm["spatial"], float), spots.X.copy()
    first.data = rng.binomial(first.data.astype(int), 0.5).astype(np.float32)
    second = (spots.X - first).toarray()
    lesion = np.hypot(*(xy - np.quantile(xy, 0.6, axis=0)).T) < 0.17 * np.ptp(xy[:, 0])
    second[np.ix_(lesion, rng.choice(spots.n_vars, 100, replace=False))] += rng.poisson(
        0.5, (lesion.sum(), 100)
    )
    second += rng.poisson(7 * second * (rng.random(spots.n_vars) < 0.3))
    slices, in_lesion = np.repeat([0, 1], spots.n_obs), np.concatenate([np.zeros_like(lesion), lesion])
    both = _in_slices(
        sparse.vstack([first, sparse.csr_matrix(second)], format="csr"), np.vstack([xy, xy]), slices
    )
    for tool, mode in (("demarcate", "auto"), ("demarcate:uncorrected", "never")):
        demarcate.stconvm(both, **PLAIN, n_domains=8, batch_correction=mode)
        found = both.obs["stconvm"].to_numpy()
        layers = pd.concat([truth, truth]).mask(in_lesion).array
        overlap = max(
            ((found == one) & in_lesion).sum() / ((found == one) | in_lesion).sum() for one in set(found)
        )
        bench.record("lesion", tool, "ARI", agreement(layers, found)["ARI"])
        bench.record("lesion", tool, "NMI_with_sample", agreement(slices, found)["NMI"])
        bench.record("lesion", tool, "lesion_jaccard", overlap)


def _patients(bench: Bench) -> None:
    spots = stack_samples([her2st(bench, name) for name in ("A1", "B1", "D1", "E1", "H1")])
    spots.obs["condition"] = np.where(spots.obs["sample"].isin(["A1", "B1"]), "first", "second")
    demarcate.stconvm(spots, **PLAIN, n_domains=6)
    bench.record(
        "her2st", "demarcate", "NMI_with_sample", agreement(spots.obs["sample"], spots.obs["stconvm"])["NMI"]
    )
