"""Simulated cohorts up to 1,000 slides of 2,000 patches with 1,024 features. The size counts patches."""

import shutil

from benchmarks.bench import Bench
from benchmarks.hgsurvnet.whole_run import time_analysis
from demarcate.simulate.survival import write_feature_cohort

SLIDES_AND_PATCHES = ((100, 200), (100, 2000), (1000, 2000))
N_FEATURES = 1024
# A fixed number of epochs, so that time follows size alone. Memory depends on neither epochs nor folds.
SETTINGS = {"folds": 2, "epochs": 5, "baselines": []}


def measure(bench: Bench) -> None:
    for index, (n_slides, n_patches) in enumerate(SLIDES_AND_PATCHES):
        name = f"simulated_{n_slides * n_patches}"
        folder = bench.scratch / name
        write_feature_cohort(folder, n_slides, n_patches, N_FEATURES, seed=0)
        files = folder / "features", folder / "clinical.tsv"
        time_analysis(bench, name, "demarcate", files, SETTINGS, threads=1)
        if index == 1:
            time_analysis(bench, name, "demarcate:2_threads", files, SETTINGS, threads=2)
        shutil.rmtree(folder)
