from demarcate.workflow.step import step

from demarcate.analysis.cell_evaluation import score_external_clusters
from demarcate.io.bundle import read_bundle, write_bundle
from demarcate.io.multimodal.truth import truth_of
from demarcate.io.tables import write_table

with step(snakemake) as job:
    obs, uns = read_bundle(job.input.labelled, "cells", "uns").values()
    obs["truth"] = truth_of(job.samples, obs)
    write_table(metrics := score_external_clusters(obs), job.output.metrics)
    write_bundle(job.output.evaluation, obs=obs, uns=uns, metrics=metrics)
