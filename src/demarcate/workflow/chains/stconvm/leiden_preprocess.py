"""Principal components of each spot's expression."""

from demarcate.methods.stconvm.preprocess import expression_features
from demarcate.methods.stconvm.settings import LeidenSettings
from demarcate.workflow.chains.domains.inputs import read_inputs
from demarcate.workflow.chains.stconvm.handover import write_spots
from demarcate.workflow.job import Job


def run(job: Job[LeidenSettings]) -> None:
    adata = read_inputs(job)
    write_spots(job.out, adata, X_leiden=expression_features(adata, job.settings, job.seed))
