"""Scoring another tool's risks."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demarcate.errors import InputError, concern, examples
from demarcate.io.clinical.join import patient_outcomes
from demarcate.io.clinical.read import NAMES, read_clinical
from demarcate.io.sample import Clinical
from demarcate.io.tables import find_column, numbers, read_table, write_table
from demarcate.report.summary import Summary
from demarcate.report.survival.scores import add_left_out, add_scores
from demarcate.workflow.job import Job


def score(job: Job[Any], paths: dict[str, Path], summary: Summary) -> None:
    path, clinical = paths["all"], job.details["clinical"]
    if not clinical and all(sample.time is None for sample in job.samples):
        raise InputError(
            f"{path} holds risks, but the data set has no outcomes. Add `clinical: {{path: …}}`."
        )
    risks = _read_risks(path)
    table = read_clinical(clinical and Clinical.model_validate(clinical), job.samples, ())
    outcomes = patient_outcomes(table, job.samples)
    patients = risks.dropna(subset="risk").join(outcomes[["time", "event"]], how="inner")
    if patients.empty:
        raise InputError(
            f"{path} names {examples(risks.index)}, but the patients with outcomes are "
            f"{examples(outcomes.index)}. Use the same ids."
        )
    left_out = [(name, "", "no usable outcome") for name in risks.index.difference(outcomes.index)]
    left_out += [(name, "", "no risk given") for name in outcomes.index.difference(patients.index)]
    if left_out:
        concern(
            f"{path.name} is scored on {len(patients)} patients; {len(left_out)} lack a risk or an outcome."
        )
    write_table(patients[["fold", "risk"]].reset_index(), job.out / "risk.tsv")
    is_high = patients["risk"] > patients.groupby("fold")["risk"].transform("median")
    add_scores(
        summary, patients.assign(group=np.where(is_high, "high", "low")), path.name, "their fold's median"
    )
    summary.metric("coverage", len(patients) / len(outcomes), n=len(outcomes))
    summary.key_metrics.append("coverage")
    add_left_out(summary, pd.DataFrame(left_out, columns=["patient", "slide", "reason"]))


def _read_risks(path: Path) -> pd.DataFrame:
    cells = read_table(path, expect=("patient", "risk", "fold"))
    patient, risk, fold = (find_column(cells, *names) for names in (NAMES["patient"], ["risk"], ["fold"]))
    if patient is None:
        raise InputError(f"{path} has no column patient, only {examples(cells.columns, 8)}. Add it.")
    if len(repeated := cells.index[cells[patient].duplicated()]):
        line = repeated[0]
        raise InputError(
            f"{path}, line {line}: {cells[patient][line]} has a second risk. Give one a patient."
        )
    columns = {
        "patient": cells[patient],
        "fold": cells[fold] if fold else "all",
        "risk": numbers(cells[risk], path),
    }
    return pd.DataFrame(columns).set_index("patient").sort_index()
