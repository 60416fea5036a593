"""Cluster the spots by expression alone."""

from demarcate.methods.stconvm.cluster import cluster_by_leiden
from demarcate.methods.stconvm.settings import LeidenSettings
from demarcate.workflow.chains.stconvm.handover import read_spots, write_clustered
from demarcate.workflow.job import Job


def run(job: Job[LeidenSettings]) -> None:
    spots = read_spots(job.inputs[-1])
    found = cluster_by_leiden(spots, spots.obsm["X_leiden"], job.settings, job.seed)
    write_clustered(job.out, spots, found, "X_leiden")
