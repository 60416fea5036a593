"""Score and draw the baseline's clusters."""

from demarcate.methods.stconvm.settings import LeidenSettings
from demarcate.workflow.chains.domains.evaluate import evaluate_domains
from demarcate.workflow.chains.stconvm.wording import LEIDEN, expression_sentence
from demarcate.workflow.job import Job


def run(job: Job[LeidenSettings]) -> None:
    evaluation = evaluate_domains(job, "Leiden")
    evaluation.summary.describe(
        f"{expression_sentence(job.settings)} Spots were clustered without regard to position, by the Leiden "
        "algorithm (Traag et al. 2019) on the graph of their 15 nearest neighbours in those components.",
        [LEIDEN],
    )
    evaluation.finish()
