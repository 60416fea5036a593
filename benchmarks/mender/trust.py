"""Where the answer could mislead: shallow cells, unknown tissue, cores, and the open number."""

import numpy as np

import demarcate
from benchmarks.bench import Bench
from benchmarks.mender.tissues import TISSUES, scores_by_slice
from demarcate.core.expression import library_sizes
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_spatial

SHALLOW_MEDIAN = 5


def measure(bench: Bench) -> None:
    _depth(bench)
    _cores(bench)
    _mapping(bench)
    cells = demarcate.read(bench.data / "cells/mibi_tnbc_34patients.csv.gz")
    for seed in range(5):
        demarcate.mender(cells, states="cell_type", refine=False, seed=seed)
        bench.record("tnbc", "demarcate:open", "n_domains", cells.obs["mender"].nunique(), seed=seed)


def _depth(bench: Bench) -> None:
    folder = bench.data / "cells/vendor/xenium_bone_marrow"
    files = {"path": folder / "cell_feature_matrix.h5", "positions": folder / "centroids.csv.gz"}
    cells = read_spatial(Sample(sample="marrow", **files))
    cells.obs["counts"] = library_sizes(cells.X)
    for tool, parameters in (("demarcate", {}), ("demarcate:all_counted", {"shallow": 0})):
        demarcate.mender(cells, n_domains=10, **parameters)
        medians = cells.obs.groupby("mender", observed=True)["counts"].transform("median")
        bench.record("marrow", tool, "share_in_shallow_domains", (medians < SHALLOW_MEDIAN).mean())


def _cores(bench: Bench) -> None:
    cells, truth = TISSUES["osmfish"].read(bench.data)
    xy = np.asarray(cells.obsm["spatial"], float)
    cut = cells.copy()
    cut.obs["core"] = (np.minimum(4 * (xy - xy.min(axis=0)) // np.ptp(xy, axis=0), 3) @ [4, 1]).astype(str)
    for tool, mode in (
        ("demarcate", "auto"),
        ("demarcate:uncorrected", "never"),
        ("demarcate:always", "always"),
    ):
        demarcate.mender(cut, n_domains=11, library_key="core", batch_correction=mode)
        bench.record(
            "osmfish_cores", tool, "NMI", scores_by_slice(cells, truth, cut.obs["mender"])["NMI"].mean()
        )


def _mapping(bench: Bench) -> None:
    """The median score of a new slice: as it is, shuffled, and in a layer that the reference lacks."""
    (cells, truth), path = TISSUES["mpfc"].read(bench.data), bench.scratch / "reference.h5"
    cells.obs["layer"] = truth.array
    is_new = cells.obs["slice"] == cells.obs["slice"].iloc[0]
    for lacking in (*truth.cat.categories, None):
        known, new = cells[~is_new & (cells.obs["layer"] != lacking)].copy(), cells[is_new].copy()
        demarcate.mender(known, n_domains=1, annotation="layer", save_reference=path)
        demarcate.mender_map(new, path)
        scores = new.obs["mender_score"][new.obs["layer"] == lacking] if lacking else new.obs["mender_score"]
        bench.record(f"mpfc/lacking_{lacking}" if lacking else "mpfc", "demarcate", "score", scores.median())
    new.obsm["spatial"] = np.random.default_rng(0).permutation(new.obsm["spatial"])
    demarcate.mender_map(new, path)
    bench.record("mpfc/shuffled", "demarcate", "score", new.obs["mender_score"].median())
