"""The evaluation that all methods of tissue domains share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from anndata import AnnData

from demarcate.core.rows import padded
from demarcate.errors import InputError
from demarcate.io.stack_tables import stack_tables
from demarcate.io.tables import write_table
from demarcate.io.viewers import write_viewer_tables
from demarcate.report.summary import Summary
from demarcate.workflow.chains.domains import expression, scores, tissue
from demarcate.workflow.chains.domains.handover import EVIDENCE, read_domains
from demarcate.workflow.chains.domains.result import Evaluation, read_with_truth, stacked_with
from demarcate.workflow.job import Job


def evaluate_domains(job: Job[Any], method: str) -> Evaluation:
    """Write the tables, scores and figures. The method then adds its own, and calls `finish`."""
    samples, truth = read_with_truth(job)
    found = [read_domains(folder) for folder in job.inputs]
    embedding = str(found[0].uns["embedding"])
    gene_sets = [sample.var_names for sample in samples]
    adata = _joined(samples, found, [sample.sample for sample in job.samples])
    del samples, found

    # Arrow spells a million numbers many times as fast as pandas.
    confidence = pa.array(adata.obs["confidence"].to_numpy(np.float32)).cast(pa.string()).to_pandas().array
    table = adata.obs[["sample", "slice", "id", "domain"]].assign(confidence=confidence)
    write_table(table, job.out / "domains.tsv")
    write_viewer_tables(job.out, adata.obs, "domain")
    result = Evaluation(job, adata, truth, Summary(job.out), job.settings.joint)
    tissue.add_maps(result)
    scores.add_scores(result, method)
    tissue.add_evidence(result)
    tissue.add_sizes(result)
    expression.add_markers(result, gene_sets)
    tissue.add_enrichment(result)
    tissue.add_confidence(result)
    if job.settings.umap:
        expression.add_umap(result, embedding)
    expression.add_quality(result)
    return result


def _joined(samples: list[AnnData], found: Sequence[AnnData], names: Sequence[str]) -> AnnData:
    if sum(sample.n_obs for sample in samples) != sum(part.n_obs for part in found):
        raise InputError("The input files changed during the run. Run it again.")
    adata = stacked_with(samples, stack_tables([part.obs for part in found]))
    groups = np.split(np.arange(adata.n_obs), np.cumsum([part.n_obs for part in found[:-1]], dtype=int))
    for key, first in found[0].obsm.items():
        adata.obsm[key] = padded(groups, [part.obsm[key] for part in found]) if len(found) > 1 else first
    for key in dict.fromkeys(key for part in found for key in part.uns if key != "embedding"):
        values = {name: part.uns[key] for name, part in zip(names, found, strict=False) if key in part.uns}
        if len(found) == 1:
            adata.uns[key] = found[0].uns[key]
        elif key == EVIDENCE:
            adata.uns[key] = stack_tables([table.assign(sample=name) for name, table in values.items()])
        else:
            adata.uns[key] = values
    if isinstance(evidence := adata.uns.get(EVIDENCE), pd.DataFrame):
        adata.uns[EVIDENCE] = evidence.reset_index(drop=True)
    return adata
