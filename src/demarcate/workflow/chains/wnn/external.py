"""Another tool's clusters, scored like ours."""

from pathlib import Path
from typing import Any

import pandas as pd

from demarcate.errors import InputError, concern
from demarcate.io.labels import read_labels
from demarcate.io.multimodal.read import read_cells
from demarcate.io.sample import LabelSource
from demarcate.io.viewers import write_viewer_tables
from demarcate.report.summary import OVERALL, Summary
from demarcate.workflow.chains.wnn.scoring import score_clusters, truth_of
from demarcate.workflow.job import Job


def score(job: Job[Any], paths: dict[str, Path], summary: Summary) -> None:
    """Scores cover the ids that the tool clustered. Samples with a file each are taken as clustered alone."""
    if not job.samples:
        raise InputError("Scoring another tool's clusters needs the `samples` that it was run on. Add them.")
    parts = []
    for sample in job.samples:
        own = read_cells(sample).obs[["sample", "id"]]
        source = LabelSource(path=paths[sample.sample], column="cluster")
        found = read_labels(source, own, sample.model_copy(update={"ignore_labels": ("NA", "NaN")}))
        if len(set(paths.values())) > 1:
            found = found.cat.rename_categories([f"{sample.sample}: {name}" for name in found.cat.categories])
        parts.append(own.assign(cluster=found))
    obs = pd.concat(parts, ignore_index=True)
    clusters = pd.Categorical(obs["cluster"])
    covered = obs["cluster"].notna()
    for sample_name, rows in [(OVERALL, covered), *covered.groupby(obs["sample"], observed=True, sort=False)]:
        summary.metric("coverage", rows.mean(), n=len(rows), sample=str(sample_name))
    summary.metric("n_clusters", len(clusters.categories), n=covered.sum())
    summary.headline = (
        f"The other tool puts {covered.sum():,} cells into {len(clusters.categories)} clusters."
    )
    if (truth := truth_of(job.samples, obs)) is not None:
        summary.headline += score_clusters(summary, obs, truth, clusters)
    summary.key_metrics += ["n_clusters", "coverage"]
    if not covered.all():
        concern(
            f"The other tool clusters {covered.sum():,} of the {len(obs):,} cells; only those are scored."
        )
    summary.table("cells", obs[covered], "Each cell's cluster.", shown=obs[covered].head(5))
    write_viewer_tables(job.out, obs[covered], "cluster", xenium=False)
