"""Weigh the modalities and find each cell's weighted neighbours."""

from demarcate.methods.wnn.embed import build_graph
from demarcate.methods.wnn.settings import WnnSettings
from demarcate.workflow.chains.wnn.handover import load, save
from demarcate.workflow.job import Job


def run(job: Job[WnnSettings]) -> None:
    graph = build_graph(load(job.inputs[0] / "embeddings.h5"), job.settings, job.seed)
    save(job.out / "graph.h5", vars(graph))
