"""Simulated cohorts up to 400 slides of 2,000 patches with 1,024 features. The size counts patches."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.bench import Bench
from benchmarks.configs import Block, in_one_process, overall_scores
from benchmarks.hgsurvnet.cohorts import cohort_block
from demarcate.simulate.survival import write_feature_cohort

SLIDES_AND_PATCHES = ((40, 200), (40, 2000), (400, 2000))
N_FEATURES = 1024
# A fixed number of epochs, so that time follows size alone. Memory depends on neither epochs nor folds.
SETTINGS = {"folds": 2, "epochs": 5, "baselines": []}


def measure(bench: Bench) -> None:
    for n_slides, n_patches in SLIDES_AND_PATCHES:
        run_size(bench, n_slides, n_patches)


@contextmanager
def simulated_cohort(bench: Bench, n_slides: int, n_patches: int, seed: int) -> Iterator[Block]:
    folder = bench.scratch / "cohort"
    write_feature_cohort(folder, n_slides, n_patches, N_FEATURES, seed)
    yield cohort_block(folder / "features", folder / "clinical.tsv", **SETTINGS)
    shutil.rmtree(folder)


def run_size(bench: Bench, n_slides: int, n_patches: int) -> None:
    dataset = f"simulated_{n_slides * n_patches}"
    with simulated_cohort(bench, n_slides, n_patches, seed=0) as block:
        command, results = in_one_process(bench, block)
        bench.run(dataset, "demarcate", command)
    bench.record(dataset, "demarcate", "c_index", overall_scores(results)["c_index"])
