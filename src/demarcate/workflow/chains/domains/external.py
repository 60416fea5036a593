"""Another tool's domains, scored and drawn like ours."""

from pathlib import Path
from typing import Any

import pandas as pd

from demarcate.errors import InputError, concern
from demarcate.io.labels import read_labels
from demarcate.io.sample import LabelSource
from demarcate.io.stack_tables import stack_tables
from demarcate.report.summary import Summary
from demarcate.workflow.chains.domains import scores, tissue
from demarcate.workflow.chains.domains.result import Evaluation, read_with_truth, stacked_with
from demarcate.workflow.job import Job

_NO_DOMAIN = ("", "NA", "NaN")


def score(job: Job[Any], paths: dict[str, Path], summary: Summary) -> None:
    """Scores cover the ids that the tool labelled. Samples with a file each are taken as clustered alone."""
    if not job.samples:
        raise InputError("Scoring another tool's domains needs the `samples` that it was run on. Add them.")
    samples, truth = read_with_truth(job)
    found = []
    for sample, adata in zip(job.samples, samples, strict=True):
        source = LabelSource(path=paths[sample.sample], column="domain")
        labels = read_labels(source, adata.obs, sample.model_copy(update={"ignore_labels": _NO_DOMAIN}))
        found.append(pd.DataFrame({"domain": labels}))
    adata = stacked_with(samples, stack_tables(found))
    result = Evaluation(job, adata, truth, summary, joint=len(set(paths.values())) == 1)
    covered = ~result.domains.isna()
    if not covered.any():
        raise InputError(f"{next(iter(paths.values()))} gives no domain to any row. Fill in its `domain`.")

    tissue.add_maps(result)
    scores.add_scores(result, "The other tool")
    tissue.add_sizes(result)
    tissue.add_enrichment(result)
    for part in result.slices:
        summary.metric(
            "coverage", covered[part.rows].mean(), n=len(part.rows), sample=part.sample, group=part.name
        )
    summary.metric("coverage", covered.mean(), n=len(covered))
    summary.key_metrics.append("coverage")
    if not covered.all():
        concern(f"Scores cover the {covered.sum():,} of {len(covered):,} {result.unit} that the tool labels.")
