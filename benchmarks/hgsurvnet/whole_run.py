"""Timing all steps of an analysis in one process, from feature files to figures."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.bench import Bench

_RUN = (
    "import sys; from pathlib import Path; from demarcate.workflow.in_process import run_in_process; "
    "run_in_process(Path(sys.argv[1]), Path(sys.argv[1]).parent)"
)


def overall_scores(results: Path) -> pd.Series:
    metrics = pd.read_csv(results / "metrics.tsv", sep="\t", dtype={"group": str})
    return metrics[metrics["group"] == "all"].set_index("metric")["value"]


def time_analysis(
    bench: Bench, name: str, tool: str, files: tuple[Path, Path], settings: dict[str, Any], threads: int
) -> Path:
    """`files` are the features and the outcomes. Returns the analysis's results folder."""
    config = Path(tempfile.mkdtemp(dir=bench.scratch)) / "config.yaml"
    block = {"slides": files[0], "clinical": {"path": files[1]}, "analyses": {"hgsurvnet": settings}}
    config.write_text(json.dumps({"datasets": {"cohort": block}}, default=str))
    bench.run(name, tool, [sys.executable, "-c", _RUN, config], threads=threads)
    results = config.parent / "results/cohort/hgsurvnet"
    bench.record(name, tool, "c_index", overall_scores(results)["c_index"])
    return results
