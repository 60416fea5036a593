"""The paper's ablations, as experiments.yaml lays them out."""

from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.hgsurvnet.whole_run import overall_scores
from demarcate.workflow.in_process import run_in_process

CONFIG = Path(__file__).with_suffix(".yaml")


def measure(bench: Bench) -> None:
    for folder in sorted(run_in_process(CONFIG, bench.scratch).glob("*/*/")):
        bench.record(
            folder.parent.name, f"demarcate:{folder.name}", "c_index", overall_scores(folder)["c_index"]
        )
