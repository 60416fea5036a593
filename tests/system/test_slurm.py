import os
import shutil

import pytest
from system.running import ROOT, fingerprints, only, run

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("sbatch"), reason="needs root and Debian's Slurm packages"
)
# This Slurm keeps no accounts, and has two cores.
ON_ONE_NODE = (
    *("--profile", "slurm", "--max-threads", "2", "--retries", "0", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
)


@pytest.mark.parametrize(
    "dataset",
    [pytest.param("demo_hic", marks=pytest.mark.slow), pytest.param("*", marks=pytest.mark.on_demand)],
)
def test_slurm_gives_the_results_of_a_local_run(tmp_path, demo, dataset):
    chosen = () if dataset == "*" else only(dataset)
    printed = run(tmp_path, *ON_ONE_NODE, *chosen, under=[ROOT / "tests/system/one_node_slurm"])
    assert "submitted with SLURM jobid" in printed
    assert fingerprints(tmp_path) == fingerprints(demo, dataset)
