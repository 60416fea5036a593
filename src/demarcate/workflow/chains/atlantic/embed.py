"""Describe each chromosome's bins for OPTICS."""

from demarcate.core.progress import progress
from demarcate.methods.atlantic.embed import embed
from demarcate.methods.atlantic.settings import AtlanticSettings
from demarcate.workflow.chains.atlantic.handover import EMBEDDINGS, read_bands, write_groups
from demarcate.workflow.job import Job


def run(job: Job[AtlanticSettings]) -> None:
    bands = progress(read_bands(job.inputs[0]), "Embedding chromosomes")
    write_groups(job.out / EMBEDDINGS, ({"embedding": embed(band, job.settings)} for band in bands))
