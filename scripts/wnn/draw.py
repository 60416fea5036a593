from demarcate.workflow.step import step

from anndata import AnnData

from demarcate.analysis.groups.content import feature_values
from demarcate.analysis.groups.labels import colours_of
from demarcate.io.bundle import read_bundle
from demarcate.io.multimodal.cells import load_cells
from demarcate.report.methods.wnn import describe_wnn
from demarcate.report.sections.cell_headlines import unmarked_clusters
from demarcate.report.sections.clusters import show_clusters, show_quality
from demarcate.report.sections.cohort import show_cohort
from demarcate.report.sections.groups import describe_filters, describe_names, put_marks
from demarcate.report.summary import Summary

with step(snakemake) as job:
    summary, evaluation = Summary(job.output.figures), read_bundle(job.input.evaluation)
    overview, analysed = read_bundle(job.input.overview), read_bundle(job.input.analysed)
    found = AnnData(
        obs=evaluation["obs"].rename(index=str), uns=evaluation["uns"] | {"left_out": overview["left_out"]}
    )
    [analysed], genes = put_marks(summary, found, "cluster", analysed), job.settings.genes
    values = feature_values(load_cells(job.input.cells), genes) if genes else None
    show_clusters(summary, found, evaluation["metrics"], analysed, values)
    if job.settings.features is None:
        summary.headline += unmarked_clusters(found.obs["cluster"], analysed["tables"]["markers"])
    show_quality(summary, overview, analysed["layout"])
    describe_filters(summary, found, job.settings, "cells")
    describe_wnn(summary, job.settings, overview, evaluation["k"])
    describe_names(summary, found, "cluster")
    show_cohort(summary, job.input.cohort, colours_of(found, "cluster"))
    summary.write(job.output.summary)
