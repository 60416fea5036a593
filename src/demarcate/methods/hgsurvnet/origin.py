"""What a model remembers of its training cohort, to hold new patients against it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demarcate.core.covariates import Covariates
from demarcate.errors import InputError, concern, examples
from demarcate.io.clinical.join import Cohort
from demarcate.io.values import match_categories
from demarcate.methods.hgsurvnet.patient import Patient


@dataclass(frozen=True)
class Origin:
    endpoint: str
    levels: dict[str, list[str]]
    """Of each category, also those too rare to be given a weight."""
    marks: list[str]
    """Hashes by which the training patients are known again."""

    @classmethod
    def of(cls, cohort: Cohort, patients: Sequence[Patient], rows: NDArray[np.bool_]) -> Self:
        categories = cohort.covariates[rows].select_dtypes(exclude="number")
        levels = {str(name): sorted(column.dropna().unique()) for name, column in categories.items()}
        return cls(
            cohort.endpoint.name, levels, sorted(set().union(*compress(_marks(cohort, patients), rows)))
        )

    def knows(self, cohort: Cohort, patients: Sequence[Patient]) -> NDArray[np.bool_]:
        known = set(self.marks)
        return np.array([not known.isdisjoint(own) for own in _marks(cohort, patients)])


def _marks(cohort: Cohort, patients: Sequence[Patient]) -> list[set[str]]:
    """A slide's features give a renamed patient away, and name, outcome and age one encoded anew."""
    marks = []
    values = cohort.patients[["time", "event", "age"]].astype(float).round(0)
    for (name, row), patient in zip(values.iterrows(), patients, strict=True):
        # Other names than barcodes, such as P1, recur between hospitals.
        is_barcode = str(name).startswith("TCGA-")
        texts = [str(name)] if is_barcode else [f"{name} {row.tolist()}"] if row["time"] > 0 else []
        contents = [*(text.encode() for text in texts), *patient.samples_of_features]
        marks.append({hashlib.blake2b(content, digest_size=8).hexdigest() for content in contents})
    return marks


def matched_covariates(table: pd.DataFrame, learned: Covariates, origin: Origin | None) -> pd.DataFrame:
    """New patients' covariates in the spelling of the training table. What has no match is refused."""
    table = table.copy()
    for name in (*learned.medians, *learned.shares):
        if table[name].isna().all():
            concern(f"The covariate {name} is missing for every patient, so the risks are without it.")
        elif name in learned.shares:
            levels = origin.levels[name] if origin else None
            table[name] = _matched_levels(table[name], learned.shares[name], levels)
        elif not pd.api.types.is_numeric_dtype(table[name]):
            raise InputError(
                f"The model takes the covariate {name} as a number, but here it is text. Mend it."
            )
    return table


def _matched_levels(column: pd.Series, shares: dict[str, float], levels: list[str] | None) -> pd.Series:
    given = column.astype(object).map(lambda one: f"{one:g}" if isinstance(one, float) else one, "ignore")
    known = levels or list(shares)
    found = match_categories(given.dropna().unique(), known)
    matched = given.map(found).astype(object)
    unknown = given[given.notna() & matched.isna()]
    # A model without an origin does not list its rare levels, but its shares leave room for them.
    may_be_rare = levels is None and sum(shares.values()) < 1 - 1e-9 and len(unknown) < matched.count()
    if len(unknown) and not may_be_rare:
        raise InputError(
            f"The covariate {column.name} is {examples(unknown.unique())} for {len(unknown)} patients, but "
            f"the model knows only {examples(known, 12)}. Respell these values, or leave them blank."
        )
    if len(rare := given[given.notna() & ~matched.isin(list(shares))]):
        concern(
            f"{column.name} was too seldom {examples(rare.unique())} in training to be given a weight, so it "
            f"counts as missing for {len(rare)} patients."
        )
    return matched
