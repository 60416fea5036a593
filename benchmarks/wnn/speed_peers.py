"""truecell and muon on the embeddings of `speed`, and mapping beside Seurat's."""

import time
from subprocess import CalledProcessError

import numpy as np
import pandas as pd
import scipy.io
from mudata import MuData

import demarcate
from benchmarks.bench import SEEDS, Bench, peer_bin
from benchmarks.wnn import sets
from benchmarks.wnn.speed import DATASET, HERE, time_graphs
from demarcate.analysis.cells import protein_correlations, transfer_scores
from demarcate.methods.wnn.normalise import protein_levels

_MOST_SECONDS = 200
"""muon compiles its search in every process, which takes minutes on a busy machine."""
_TIMED_OUT = 124


def measure(bench: Bench) -> None:
    script = [peer_bin("muon_truecell") / "python", HERE / "graph_in_python.py"]
    for tool in ("truecell", "muon"):
        try:
            time_graphs(bench, [(tool, ["timeout", _MOST_SECONDS, *script, tool], 0)])
        except CalledProcessError as error:
            if error.returncode != _TIMED_OUT:
                raise
            bench.record(DATASET, tool, "stopped_after_wall_seconds", _MOST_SECONDS)
    mapping(bench, "hao_pbmc_mosaic", sets.hao(bench.data, "p3_0", "p4_0"), sets.hao(bench.data, "p1_0"))
    mapping(bench, "reap_pbmc", sets.reap(bench.data, 2), sets.reap(bench.data, 3))


def mapping(bench: Bench, dataset: str, paired: MuData, query: MuData) -> None:
    """From the query's counts to its labels, proteins and UMAP. Building the reference is not timed."""
    annotation = "celltype" if "celltype" in paired.obs else None
    reference = demarcate.wnn_reference(paired, annotation=annotation)
    rna = query["rna"]
    demarcate.wnn_map(rna, reference)  # compiles
    for seed in SEEDS:
        start = time.process_time()
        demarcate.wnn_map(rna, reference, seed=seed)
        bench.record(dataset, "demarcate", "mapping_cpu_seconds", time.process_time() - start, seed=seed)
    results = {"demarcate": (rna.obs["label"], rna.obsm["imputed_proteins"])}

    proteins = paired[list(paired.mod)[1]]
    assert rna.var_names.equals(paired["rna"].var_names)
    for name, part in (("reference", paired["rna"]), ("proteins", proteins), ("query", rna)):
        scipy.io.mmwrite(bench.scratch / f"{name}.mtx", part.X.T)
    pd.Series(reference.labels).to_csv(bench.scratch / "labels.txt", index=False, header=False)
    command = [peer_bin("seurat") / "Rscript", HERE / "seurat_map.R"]
    bench.record(dataset, "seurat", "mapping_cpu_seconds", bench.run_unrecorded(command).last_number)
    imputed = np.fromfile(bench.scratch / "imputed").reshape(rna.n_obs, -1)
    results["seurat"] = (
        (bench.scratch / "mapped.txt").read_text().splitlines(),
        pd.DataFrame(imputed, rna.obs_names, proteins.var_names),
    )
    for tool, (labels, levels) in results.items():
        if annotation:
            scores = transfer_scores(pd.Categorical(query.obs[annotation]), pd.Categorical(labels))
            bench.record(dataset, tool, "mapping_accuracy", scores["accuracy"])
        else:
            r = protein_correlations(levels, protein_levels(query["prot"], with_controls=True))
            bench.record(dataset, tool, "protein_r", r.mean())
