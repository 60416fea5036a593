"""Cross-validate the baselines. The cohort and seed give them HGSurvNet's folds."""

from demarcate.methods.hgsurvnet.baselines import NETWORK_SETTINGS, baseline_risks
from demarcate.methods.hgsurvnet.settings import ComparisonSettings
from demarcate.workflow.chains.hgsurvnet.cohort import prepare
from demarcate.workflow.job import Job


def run(job: Job[ComparisonSettings]) -> None:
    validation, _ = prepare(job, NETWORK_SETTINGS)
    baseline_risks(validation, job.settings.baselines).to_parquet(job.out / "baselines.parquet")
