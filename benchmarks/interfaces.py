"""One input through Python, Snakemake and the command line on two cores, with the time of every step."""

import json
import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import TypeVar

import demarcate
from benchmarks.bench import ROOT, SEEDS, Bench
from benchmarks.configs import Block, new_run, steps_of

CORES = 2
LAUNCHERS = {
    "snakemake": ["snakemake", "--snakefile", ROOT / "Snakefile", "--configfile"],
    "cli": ["demarcate", "run"],
}
Stages = Mapping[str, str]
Result = TypeVar("Result")
_TIMED_STAGES = """
import json, sys, time
seconds = {}
for stage, code in json.loads(sys.argv[1]).items():
    start = time.perf_counter()
    exec(code)
    seconds[stage] = time.perf_counter() - start
print(json.dumps(seconds))
"""


def profile(
    bench: Bench,
    dataset: str,
    block: Block,
    *,
    launchers: Sequence[str] = tuple(LAUNCHERS),
    second_core: bool = False,
    **python: str,
) -> None:
    """`python` is the analysis of `block` as a script, in stages such as `imports` and `method`.

    All that a workflow takes beyond that `method` is its time around the method. The command line only
    starts Snakemake, so most large inputs take one of the `launchers`. With `second_core`, the stages up to
    `method` also run on one thread, while the other core is idle. One pair of runs can miss the gain by
    a fifth, so there are three.
    """
    method_seconds = []
    for pair in SEEDS if second_core else SEEDS[:1]:
        stages = _warm(bench, partial(_python, bench, dataset, "demarcate:python", python, CORES))
        method_seconds.append(stages["method"])
        if second_core:
            _record_gain(bench, dataset, python, stages, pair)
    for launcher in launchers:
        seconds = _warm(bench, partial(_workflow, bench, dataset, launcher, block))
        bench.record(
            dataset, f"demarcate:{launcher}", "around_method_seconds", seconds - mean(method_seconds)
        )


def _record_gain(bench: Bench, dataset: str, python: Stages, on_two: Mapping[str, float], pair: int) -> None:
    names = list(python)[: list(python).index("method") + 1]
    script = {name: python[name] for name in names}
    alone = _warm(bench, partial(_python, bench, dataset, "demarcate:python_1_thread", script, 1))
    whole = sum(alone.values()) / sum(on_two[name] for name in names)
    bench.record(dataset, "demarcate", "second_core_gain", alone["method"] / on_two["method"], seed=pair)
    bench.record(dataset, "demarcate", "second_core_gain_with_imports_and_reading", whole, seed=pair)


def _warm(bench: Bench, run: Callable[[], Result]) -> Result:
    """A run that had to compile kernels is forgotten and made again."""
    n_rows, n_kernels = len(bench.rows), _n_kernels()
    result = run()
    if _n_kernels() == n_kernels:
        return result
    del bench.rows[n_rows:]
    return run()


def _n_kernels() -> int:
    return len(list(Path(os.environ.get("NUMBA_CACHE_DIR") or demarcate.__path__[0]).rglob("*.nbc")))


def _python(bench: Bench, dataset: str, tool: str, script: Stages, threads: int) -> dict[str, float]:
    command = [sys.executable, "-c", _TIMED_STAGES, json.dumps(script)]
    stages = json.loads(bench.run(dataset, tool, command, threads=threads).printed)
    for stage, seconds in stages.items():
        bench.record(dataset, tool, f"{stage}_seconds", seconds)
    return stages


def _workflow(bench: Bench, dataset: str, launcher: str, block: Block) -> float:
    """Returns the wall time, from the command to the report."""
    config, folder, results = new_run(bench, block)
    command = [*LAUNCHERS[launcher], config, "--directory", folder, "--cores", CORES, "--quiet", "all"]
    finished = bench.run(dataset, tool := f"demarcate:{launcher}", command, threads=CORES)
    seconds: Counter[str] = Counter()
    for step in steps_of(results):
        seconds[step["step"]] += step["wall_seconds"]
    for step, value in seconds.items():
        bench.record(dataset, tool, f"{step}_seconds", value)
    shutil.rmtree(folder)
    return finished.wall_seconds
