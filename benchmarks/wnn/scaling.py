"""The whole chain, from a 10x file of simulated CITE-seq to the results, at up to a million cells."""

import json
import sys

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from benchmarks.bench import Bench
from demarcate.methods.wnn.graph import unit_length
from demarcate.simulate.multimodal import simulate_cite_seq, write_sample
from demarcate.workflow.chains.wnn.handover import load

SIZES = (10_000, 100_000, 1_000_000)
_RUN = "import sys; from demarcate.workflow.in_process import run_in_process; run_in_process(*sys.argv[1:])"
_CELLS_CHECKED = 200


def measure(bench: Bench) -> None:
    sample = {"sample": "cells", "path": "cells.h5", "labels": "cells.labels.tsv"}
    config = bench.scratch / "config.yaml"
    config.write_text(json.dumps({"datasets": {"blood": {"samples": [sample], "analyses": {"wnn": {}}}}}))
    for size in SIZES:
        write_sample(simulate_cite_seq(size, n_genes=300, depth=200), bench.scratch, "cells")
        dataset, folder = f"simulated_{size}", bench.scratch / str(size)
        bench.run(dataset, "demarcate", [sys.executable, "-c", _RUN, config, folder])
        results = folder / "results/blood/wnn"
        steps = {
            step["step"]: step for step in json.loads((results / "provenance.json").read_text())["steps"]
        }
        for name, step in steps.items():
            bench.record(dataset, "demarcate", f"{name}_cpu_seconds", step["cpu_seconds"])
        scores = pd.read_csv(results / "metrics.tsv", sep="\t").query("sample == 'all'").set_index("metric")
        bench.record(dataset, "demarcate", "purity", scores["value"]["purity"])
        found = load(folder / steps["embed"]["folder"] / "graph.h5", "alone")["alone"]
        for name, embedding in load(folder / steps["preprocess"]["folder"] / "embeddings.h5").items():
            bench.record(dataset, "demarcate", f"recall_{name}", _recall(unit_length(embedding), found[name]))
        if size == SIZES[1]:
            command = [sys.executable, "-c", _RUN, config, bench.scratch / "threads"]
            bench.run(dataset, "demarcate:2_threads", command, threads=2)


def _recall(points: np.ndarray, found: np.ndarray) -> float:
    shares = []
    for row in np.random.default_rng(0).choice(len(points), _CELLS_CHECKED, replace=False):
        distances = cdist(points[[row]], points)[0]
        shares.append(
            np.mean(distances[found[row]] <= np.partition(distances, found.shape[1])[found.shape[1]])
        )
    return float(np.mean(shares))
