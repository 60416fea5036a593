"""Call the TADs of each chromosome."""

from demarcate.core.progress import progress
from demarcate.methods.atlantic.cluster import cluster
from demarcate.methods.atlantic.settings import AtlanticSettings
from demarcate.workflow.chains.atlantic.handover import (
    CALLS,
    EMBEDDINGS,
    read_bands,
    read_groups,
    write_groups,
)
from demarcate.workflow.job import Job


def run(job: Job[AtlanticSettings]) -> None:
    pairs = zip(read_bands(job.inputs[0]), read_groups(job.inputs[1] / EMBEDDINGS), strict=True)
    calls = (vars(cluster(band, stored["embedding"], job.settings)) for band, stored in pairs)
    write_groups(job.out / CALLS, progress(calls, "Calling chromosomes"))
