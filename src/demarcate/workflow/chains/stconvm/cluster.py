"""Partition the embedding into domains."""

from demarcate.methods.stconvm.cluster import cluster
from demarcate.methods.stconvm.settings import StconvmSettings
from demarcate.workflow.chains.stconvm.handover import read_spots, write_clustered
from demarcate.workflow.job import Job


def run(job: Job[StconvmSettings]) -> None:
    spots = read_spots(job.inputs[-1])
    found = cluster(spots, spots.obsm["X_stconvm"], job.settings, job.seed)
    write_clustered(job.out, spots, found, "X_stconvm")
