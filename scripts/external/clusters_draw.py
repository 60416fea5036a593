from demarcate.workflow.step import step

from anndata import AnnData

from demarcate.analysis.groups.content import feature_values
from demarcate.analysis.groups.labels import colours_of
from demarcate.io.bundle import read_bundle
from demarcate.io.multimodal.read import read_cells
from demarcate.io.multimodal.stack import stack_cells
from demarcate.report.sections.clusters import show_external_clusters
from demarcate.report.sections.cohort import show_cohort
from demarcate.report.sections.groups import describe_names, put_marks
from demarcate.report.summary import Summary

with step(snakemake) as job:
    summary, evaluation = Summary(job.output.figures), read_bundle(job.input.evaluation)
    found = AnnData(obs=evaluation["obs"].rename(index=str), uns=evaluation["uns"])
    [tables] = put_marks(summary, found, "cluster", read_bundle(job.input.analysed)["tables"])
    genes = job.settings.genes
    values = feature_values(stack_cells(list(map(read_cells, job.samples))), genes) if genes else None
    show_external_clusters(summary, found, evaluation["metrics"], tables, values)
    describe_names(summary, found, "cluster")
    show_cohort(summary, job.input.cohort, colours_of(found, "cluster"))
    summary.write(job.output.summary)
