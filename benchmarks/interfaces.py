"""One input through Python, Snakemake and the command line on two cores, with the time of every step."""

import json
import os
import shutil
import sys
from collections import Counter

from benchmarks.bench import ROOT, Bench, Command
from benchmarks.configs import Block, new_run, steps_of

CORES = 2
_SNAKEMAKE = ["snakemake", "--snakefile", ROOT / "Snakefile", "--configfile"]
_CLI = ["demarcate", "run"]
_TIMED_STAGES = """
import json, sys, time
seconds = {}
for stage, code in json.loads(sys.argv[1]).items():
    start = time.perf_counter()
    exec(code)
    seconds[stage] = time.perf_counter() - start
print(json.dumps(seconds))
"""


def profile(bench: Bench, dataset: str, block: Block, **python: str) -> None:
    """`python` is the analysis of `block` as a script, in stages such as `imports` and `method`.

    All that a workflow takes beyond that `method` is its time around the method. The data set `usual` comes
    first, and has a run that compiles every kernel into an empty cache, as after installing. All later
    runs of the section use that cache.
    """
    if dataset == "usual":
        os.environ["NUMBA_CACHE_DIR"] = str(bench.scratch / "kernels")
        _workflow(bench, dataset, "demarcate:first_run", _CLI, block)
    script = [sys.executable, "-c", _TIMED_STAGES, json.dumps(python)]
    stages = json.loads(bench.run(dataset, "demarcate:python", script, threads=CORES).printed)
    for stage, seconds in stages.items():
        bench.record(dataset, "demarcate:python", f"{stage}_seconds", seconds)
    for tool, launcher in (("demarcate:snakemake", _SNAKEMAKE), ("demarcate:cli", _CLI)):
        whole = _workflow(bench, dataset, tool, launcher, block)
        bench.record(dataset, tool, "around_method_seconds", whole - stages["method"])


def _workflow(bench: Bench, dataset: str, tool: str, launcher: Command, block: Block) -> float:
    """Returns the wall time, from the command to the report."""
    config, folder, results = new_run(bench, block)
    command = [*launcher, config, "--directory", folder, "--cores", CORES, "--quiet", "all"]
    finished = bench.run(dataset, tool, command, threads=CORES)
    seconds: Counter[str] = Counter()
    for step in steps_of(results):
        seconds[step["step"]] += step["wall_seconds"]
    for step, value in seconds.items():
        bench.record(dataset, tool, f"{step}_seconds", value)
    shutil.rmtree(folder)
    return finished.wall_seconds
