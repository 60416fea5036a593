"""Four simulated human genomes at 10 kb through the workflow, and one of them through every interface."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import Bench
from benchmarks.configs import Block, new_run, steps_of
from benchmarks.interfaces import CORES, LAUNCHERS, profile
from demarcate.core.threads import thread_count
from demarcate.io.genomes import chromosome_lengths
from demarcate.simulate.contacts import plant_tads, write_cool, write_peaks

BIN_SIZE, CONTACTS_PER_MB = 10_000, 150_000
WHOLE, PART = [*map(str, range(1, 23)), "X"], ["19", "20", "21", "22"]
CONDITIONS = {"control_1": "control", "control_2": "control", "mutant_1": "mutant", "mutant_2": "mutant"}


def measure(bench: Bench) -> None:
    block = simulated(bench.scratch, WHOLE, BIN_SIZE)
    profile(
        bench,
        "one_genome",
        block | {"samples": block["samples"][:1]},
        second_core=True,
        imports="from demarcate import atlantic",
        method=f"atlantic('control_1.cool', bin_size={BIN_SIZE})",
    )
    _whole_workflow(bench, block)


def simulated(folder: Path, chromosomes: list[str], bin_size: int) -> Block:
    """With the lengths of hg38. The mutant has lost every tenth boundary."""
    lengths = chromosome_lengths("hg38")
    control = {f"chr{name}": plant_tads(lengths[name.lower()], WHOLE.index(name)) for name in chromosomes}
    mutant = {
        name: replace(
            own, boundaries=np.setdiff1d(own.boundaries, np.setdiff1d(own.boundaries[2:-1:10], own.gap))
        )
        for name, own in control.items()
    }
    write_peaks(folder / "CTCF.hg38.bed", control, 0.85, seed=0)
    paths, genomes = [folder / f"{name}.cool" for name in CONDITIONS], [control, control, mutant, mutant]
    with ProcessPoolExecutor(min(CORES, thread_count())) as pool:
        list(pool.map(write_cool, paths, genomes, repeat(bin_size), repeat(CONTACTS_PER_MB), range(4)))
    return {
        "samples": [{"sample": name, "condition": condition} for name, condition in CONDITIONS.items()],
        "path": "{sample}.cool",
        "peaks": {"CTCF": {"path": "CTCF.hg38.bed"}},
        "analyses": {"atlantic": {"bin_size": bin_size, "regions": ["chr19:10,000,000-14,000,000"]}},
    }


def _whole_workflow(bench: Bench, block: Block) -> None:
    config, folder, results = new_run(bench, block)
    command = [*LAUNCHERS["snakemake"], config, "--directory", folder, "--cores", CORES, "--quiet", "all"]
    bench.run("four_genomes", "demarcate", command, threads=CORES)
    for step, own in pd.DataFrame(steps_of(results)).groupby("step", sort=False):
        bench.record("four_genomes", "demarcate", f"{step}_cpu_seconds", own["cpu_seconds"].sum())
        bench.record("four_genomes", "demarcate", f"{step}_peak_mb", own["peak_mb"].max())
    contrast = pd.read_csv(results / "strength_changes.tsv", sep="\t").iloc[0]
    for metric in ("tested", "lost", "weaker", "stronger", "gained"):
        bench.record("four_genomes", "demarcate", metric, contrast[metric])
