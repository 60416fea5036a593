"""Ten folds of LUSC and the final model, against scikit-survival's Cox on the same folds."""

from pathlib import Path

from benchmarks.bench import Bench, peer_bin
from benchmarks.hgsurvnet.cohorts import cohort_files
from benchmarks.hgsurvnet.whole_run import time_analysis

COHORT = "tcga_lusc_hipt"
SETTINGS = {"baselines": []}


def measure(bench: Bench) -> None:
    files = cohort_files(bench, COHORT)
    results = time_analysis(bench, COHORT, "demarcate", files, SETTINGS, threads=2)
    peer = [peer_bin("scikit_survival") / "python", Path(__file__).with_name("peer_cox.py")]
    printed = bench.run(COHORT, "scikit-survival", [*peer, *files, results / "risk.tsv"], threads=2)
    bench.record(COHORT, "scikit-survival", "c_index", float(printed))
