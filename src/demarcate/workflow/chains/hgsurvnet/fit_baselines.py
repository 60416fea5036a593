"""Cross-validate the baselines. The cohort and seed give them HGSurvNet's folds."""

from demarcate.methods.hgsurvnet.baselines import baseline_risks, graph_settings
from demarcate.methods.hgsurvnet.settings import ComparisonSettings
from demarcate.workflow.chains.hgsurvnet.cohort import prepare
from demarcate.workflow.job import Job


def run(job: Job[ComparisonSettings]) -> None:
    validation, _ = prepare(job, graph_settings(job.settings))
    baseline_risks(validation, job.settings.baselines).to_parquet(job.out / "baselines.parquet")
