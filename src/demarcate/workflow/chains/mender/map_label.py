"""Label one sample from a reference."""

from demarcate.io.spatial.read import read_spatial
from demarcate.methods.mender.mapping import query_labels, query_states
from demarcate.methods.mender.reference import read_reference
from demarcate.methods.mender.settings import MenderMapSettings
from demarcate.workflow.chains.mender.files import LABELS, REFERENCE
from demarcate.workflow.job import Job


def run(job: Job[MenderMapSettings]) -> None:
    reference = read_reference(job.files[0] if job.files else job.inputs[0] / REFERENCE)
    cells = read_spatial(job.samples[0])
    states = query_states(cells, reference, job.settings, job.seed)
    query_labels(cells, states, reference).to_parquet(job.out / LABELS)
