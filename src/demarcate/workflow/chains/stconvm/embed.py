"""Train the network and embed the spots."""

from demarcate.methods.stconvm.embed import embed
from demarcate.methods.stconvm.settings import StconvmSettings
from demarcate.workflow.chains.stconvm.handover import read_spots, write_spots
from demarcate.workflow.job import Job


def run(job: Job[StconvmSettings]) -> None:
    spots = read_spots(job.inputs[-1])
    embedding = embed(spots, spots.obsm["expression"], spots.obsm["image"], job.settings, job.seed)
    write_spots(job.out, spots, X_stconvm=embedding)
