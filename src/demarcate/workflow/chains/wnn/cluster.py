"""Cluster the graph of shared neighbours."""

from demarcate.methods.wnn.cluster import find_clusters
from demarcate.methods.wnn.settings import WnnSettings
from demarcate.workflow.chains.wnn.handover import load, save
from demarcate.workflow.job import Job


def run(job: Job[WnnSettings]) -> None:
    indices = load(job.inputs[0] / "graph.h5", "indices")["indices"]
    save(job.out / "clusters.h5", {"clusters": find_clusters(indices, job.settings, job.seed)})
