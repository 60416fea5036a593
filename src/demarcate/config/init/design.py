"""Proposing the columns of patients and conditions that the inputs bring."""

from pathlib import Path
from typing import Any

import pandas as pd

from demarcate.config.init.draft import Row
from demarcate.config.init.survey import Survey
from demarcate.errors import examples
from demarcate.io.clinical.read import NAMES, read_cells
from demarcate.io.clinical.recognise import clinical_questions
from demarcate.io.column_names import condition_column, patient_column, role_in, role_of
from demarcate.io.obs import as_text, constant_column, crossed
from demarcate.io.tables import find_column
from demarcate.io.values import spelled_alike, stated

_MOST_LEVELS = 12
_OURS = ("sample", "id", "left_out", "batch", "library_id")


def design_of(obs: pd.DataFrame, *units: str) -> pd.DataFrame:
    """A row for each combination of the columns `units`, with the columns that are constant in every one."""
    codes = crossed([constant_column("", obs), *(as_text(obs[name]) for name in units)])
    columns = {
        name: as_text(column) for name, column in obs.items() if column.dtype.kind != "f" or role_of(name)
    }
    constant = {name: one for name, one in columns.items() if (one.groupby(codes).nunique() == 1).all()}
    return pd.DataFrame(constant, obs.index)[~pd.Series(codes).duplicated().to_numpy()]


def propose_design(rows: list[Row], survey: Survey) -> dict[str, Any]:
    """Replace each row's `design` by its `patient` and `condition`. Returns the data set's keys."""
    designs = [row.pop("design", pd.DataFrame(index=[0])) for row in rows]
    shared = pd.concat(designs, join="inner", ignore_index=True).astype(object).apply(stated)
    shared = shared.dropna(axis=1, how="all").drop(columns=list(_OURS), errors="ignore")
    patient, table = _patients_with_outcomes(shared, survey) or (_patients(shared), None)
    levels = {
        str(name): sorted(spelled_alike(column).cat.categories)
        for name, column in shared.items()
        if name != patient and role_in(column) in (None, "design", "cell")
    }
    levels = {name: found for name, found in levels.items() if 1 < len(found) <= _MOST_LEVELS}
    condition = condition_column(levels)
    for row in rows:
        row |= {field: name for field, name in (("patient", patient), ("condition", condition)) if name}
    tell = survey.notes.append
    if patient:
        tell(f"The sheet takes the {shared[patient].nunique():,} patients from the column {patient}.")
    if condition:
        tell(f"The sheet takes the condition from {condition} ({examples(levels.pop(condition), 6)}).")
    if others := [f"{name} ({examples(of)})" for name, of in levels.items() if len(of) < len(shared)]:
        tell(f"The sheet's `condition` could {'also ' * bool(condition)}be {examples(others, 4)}.")
    if table is None:
        return {}
    tell(f"Survival is tested with {table.name}.")
    for question in clinical_questions(table) or ():
        tell(f"Before running, under `clinical`: {question}")
    return {"clinical": {"path": table}}


def _patients(design: pd.DataFrame) -> str | None:
    # The column `patient` is ours, and may be the copy of another.
    theirs = patient_column(design.drop(columns="patient", errors="ignore"))
    if "patient" in design and not (theirs and design[theirs].equals(design["patient"])):
        return "patient"
    by_values = (str(name) for name, column in design.items() if role_in(column.rename("")) == "patient")
    return theirs or next(by_values, None)


def _patients_with_outcomes(design: pd.DataFrame, survey: Survey) -> tuple[str, Path] | None:
    """The column of patients, or else of slices, and the one survival table that has most of them."""
    name = _patients(design) or ("slice" if "slice" in design else None)
    tables = []
    for path in (path for path, kind in survey.kinds.items() if kind == "outcomes" and name):
        cells = read_cells(path)
        if (key := find_column(cells, *NAMES["patient"])) and design[name].isin(cells[key]).mean() > 0.5:
            tables.append(path)
    return (name, tables[0]) if name and len(tables) == 1 else None
