"""Counts of real width from file to report, at 100,000 and a million cells, and a mapping between them.

It takes 36 GB of disk. Each step is a process of its own, as in a real run.
"""

import math
import shutil
import sys
import time
from pathlib import Path

from benchmarks.bench import ROOT, Bench
from benchmarks.configs import new_run, overall_scores, steps_of
from benchmarks.wnn.scaling import record_recall
from demarcate.analysis.cells import transfer_scores
from demarcate.io.multimodal.read import read_cells
from demarcate.io.multimodal.truth import truth_of
from demarcate.io.sample import Sample
from demarcate.methods.wnn.mapping import map_query
from demarcate.methods.wnn.reference import Reference
from demarcate.methods.wnn.settings import MappingSettings
from demarcate.simulate.atlas import write_atlas

SIZES = (100_000, 1_000_000)
_BYTES_A_CELL = 36_000
"""On disk, the counts stand three times: as the input, among the work files, and in the result."""


def measure(bench: Bench) -> None:
    if shutil.disk_usage(bench.scratch).free < (needed := _BYTES_A_CELL * SIZES[1]):
        sys.exit(f"The atlas needs {needed / 1e9:.0f} GB in {bench.scratch.parent}. Point TMPDIR elsewhere.")
    runs = [_run(bench, size, run) for run, size in enumerate(SIZES)]
    first, last = ({step["step"]: step["cpu_seconds"] for step in steps_of(one)}["embed"] for one in runs)
    bench.record("atlas", "demarcate", "graph_exponent", math.log(last / first, SIZES[1] / SIZES[0]))
    _map(bench, Reference.load(runs[0] / "reference.h5"), _sample(bench, SIZES[1]))


def _sample(bench: Bench, size: int) -> dict[str, str]:
    stem = bench.scratch / f"atlas_{size}"
    return {"sample": "atlas", "path": f"{stem}.h5", "labels": f"{stem}.labels.tsv"}


def _run(bench: Bench, size: int, run: int) -> Path:
    write_atlas(bench.scratch, dataset := f"atlas_{size}", size, run=run)
    sample = _sample(bench, size)
    block = {"samples": [sample | {"annotation": sample["labels"]}], "analyses": {"wnn": {}}}
    config, folder, results = new_run(bench, block)
    snakemake = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", 1]
    bench.run(dataset, "demarcate", [*snakemake, "-d", folder, "--configfile", config])
    for step in steps_of(results):
        for metric in ("cpu_seconds", "peak_mb"):
            bench.record(dataset, "demarcate", f"{step['step']}_{metric}", step[metric])
    bench.record(dataset, "demarcate", "purity", overall_scores(results)["purity"])
    record_recall(bench, dataset, results)
    shutil.rmtree(folder / "work")
    (results / "result.h5mu").unlink()
    return results


def _map(bench: Bench, reference: Reference, given: dict[str, str]) -> None:
    start = time.process_time()
    cells = read_cells(sample := Sample.model_validate(given | {"labels": {"path": given["labels"]}}))
    read = time.process_time()
    mapped = map_query(cells.modalities["rna"], reference, MappingSettings(), 0, "The atlas")
    figures = {"reading_cpu_seconds": read - start, "mapping_cpu_seconds": time.process_time() - read}
    for metric, value in (figures | transfer_scores(truth_of([sample], cells.obs), mapped.labels)).items():
        bench.record("atlas", "demarcate", metric, value)
