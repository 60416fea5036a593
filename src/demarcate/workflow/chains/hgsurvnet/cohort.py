"""A job's cohort, and the cross-validation of it whose finished folds outlive the job."""

import json
from collections.abc import Callable
from typing import Any

from demarcate.io.atomic import atomic_path
from demarcate.io.clinical.join import join
from demarcate.io.clinical.read import read_clinical
from demarcate.io.sample import Clinical
from demarcate.methods.hgsurvnet.cross_validation import CrossValidation, Plain
from demarcate.methods.hgsurvnet.settings import ModelSettings
from demarcate.workflow.chains.hgsurvnet.gather import Gathered, gather_bags
from demarcate.workflow.job import Job


def clinical_of(job: Job[Any]) -> Clinical | None:
    return job.details["clinical"] and Clinical.model_validate(job.details["clinical"])


def prepare(job: Job[Any], settings: ModelSettings) -> tuple[CrossValidation, Gathered]:
    table = read_clinical(clinical_of(job), job.samples, settings.covariates)
    gathered = gather_bags(job.inputs, skip_bad_slides=job.settings.skip_bad_slides)
    cohort = join(gathered.slides, table, samples=job.samples, unusable=gathered.left_out)

    def remember(name: str, compute: Callable[[], Plain]) -> Plain:
        path = job.cache / "folds" / job.provenance["key"] / f"{name}.json"
        if not path.exists():
            result = compute()
            with atomic_path(path) as partial:
                partial.write_text(json.dumps(result))
        return json.loads(path.read_text())

    return CrossValidation.of(cohort, gathered.read, job.settings, settings, job.seed, remember), gathered
