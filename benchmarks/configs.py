"""Running configs, and reading the scores and times in their results."""

import json
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.bench import Bench, Command
from benchmarks.in_process import run_in_process

Block = dict[str, Any]
"""The config of a data set with one analysis. Its paths are relative to the scratch folder."""
_RUN = "import sys; from benchmarks.in_process import run_in_process; run_in_process(*sys.argv[1:])"


def new_run(bench: Bench, block: Block, seed: int = 0) -> tuple[Path, Path, Path]:
    """A config file, an empty folder to run it in, and the folder that will hold the analysis's results."""
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    config = folder.with_suffix(".yaml")
    config.write_text(json.dumps({"seed": seed, "datasets": {"data": block}}, default=str))
    return config, folder, folder / "results/data" / next(iter(block["analyses"]))


def in_one_process(bench: Bench, block: Block, seed: int = 0) -> tuple[Command, Path]:
    """The command that runs all steps, from files to figures, and the folder of its results."""
    config, folder, results = new_run(bench, block, seed)
    return [sys.executable, "-c", _RUN, config, folder], results


def steps_of(results: Path) -> list[dict[str, Any]]:
    return json.loads((results / "provenance.json").read_text())["steps"]


def overall_scores(results: Path) -> pd.Series:
    scores = pd.read_csv(results / "metrics.tsv", sep="\t", dtype={"sample": str, "group": str})
    return scores.query("sample == 'all' and group == 'all'").set_index("metric")["value"]


def record_analyses(bench: Bench, config: Path, metrics: Collection[str]) -> None:
    """Each analysis's overall scores, as the tool `demarcate:<analysis>`."""
    for path in sorted(run_in_process(config, bench.scratch, up_to="metrics.tsv").glob("*/*/metrics.tsv")):
        for metric, value in overall_scores(path.parent).filter(metrics).items():
            bench.record(path.parent.parent.name, f"demarcate:{path.parent.name}", str(metric), value)
