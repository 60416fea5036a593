"""The methods text of markers, borders, conditions and survival."""

from collections.abc import Mapping

import pandas as pd

from demarcate.analysis.cohort import Study
from demarcate.analysis.conditions.genes import FEWEST_CELLS, FEWEST_COUNTS
from demarcate.analysis.prognosis import N_FOLDS, N_REPEATS, Prognosis
from demarcate.core.markers import LEAST_AUC, LEAST_LOG2_FOLD_CHANGE
from demarcate.report.methods.citations import BENJAMINI, SMYTH
from demarcate.report.summary import Summary

_COX = "Cox DR (1972). Regression models and life-tables. J R Stat Soc B 34:187."
_MORAN = "Moran PAP (1950). Notes on continuous stochastic phenomena. Biometrika 37:17."
_JOIN_COUNTS = "Cliff AD, Ord JK (1981). Spatial Processes: Models and Applications. Pion, London."


def describe_markers(summary: Summary, kind: str) -> None:
    summary.describe(
        f"A {kind}'s markers had an adjusted p under 0.05 in Wilcoxon's test against the rest (Benjamini and "
        f"Hochberg 1995), an AUC of at least {LEAST_AUC} and a log2 fold change of at least "
        f"{LEAST_LOG2_FOLD_CHANGE}; ribosomal and mitochondrial genes were left out.",
        [BENJAMINI],
    )


def describe_neighbours(summary: Summary, tables: Mapping[str, pd.DataFrame]) -> None:
    if len(tables["borders"]):
        summary.describe(
            "Borders were counted as the links between nearest neighbours of different domains, and compared "
            "with a random pairing of those links' ends within each slice.",
            [],
        )
    if len(tables["spatial_genes"]):
        summary.describe(
            "Spatially variable genes were ranked by Moran's I of their log expression within slices (Moran "
            "1950), and tested against its moments under permutation (Cliff and Ord 1981).",
            [_MORAN, _JOIN_COUNTS],
        )


def describe_cohort(summary: Summary, study: Study) -> None:
    found, kind = study.comparison, study.comparison.group_name
    for variable, design in found.designs.items():
        patients, values = design["rows"]["patient"], design["rows"]["value"]
        groups = (
            ""
            if values.dtype.kind == "f"
            else ", ".join(f"{name} {n}" for name, n in values.value_counts(sort=False).items())
        )
        terms = [*design["covariates"], *["patient"] * (not patients.is_unique)]
        summary.describe(
            f"The {patients.nunique()} patients were compared by {variable} ({groups or 'as ranks'})"
            + " in a linear model"
            + f" that also held {', '.join(terms)}" * bool(terms)
            + ".",
            [],
        )
    if len(found.tests):
        summary.describe(
            f"Each {kind}'s log share in each patient was tested with a moderated t-test (Smyth 2004), "
            "and p-values were adjusted over the tests of each variable (Benjamini and Hochberg 1995).",
            [SMYTH, BENJAMINI],
        )
    if len(found.differential):
        summary.describe(
            f"Counts were summed by patient and {kind}, where there were at least {FEWEST_CELLS} cells or "
            f"spots, and normalised by median ratios. Genes with about {FEWEST_COUNTS} counts a patient were "
            "tested by a weighted, moderated t-test of log counts (Smyth 2004) in the patients in whom they "
            f"were measured, and p-values were adjusted over all genes and {kind}s together (Benjamini and "
            "Hochberg 1995).",
            [SMYTH, BENJAMINI],
        )
    if len(found.scores):
        summary.describe(
            "Each variable was predicted for left-out patients from the square roots of the shares, by "
            "logistic or ridge regression with a fixed penalty.",
            [],
        )
    if study.prognosis:
        _describe_prognosis(summary, study.prognosis)


def _describe_prognosis(summary: Summary, found: Prognosis) -> None:
    summary.describe(
        f"The normal scores of each {found.group_name}'s share were related to {found.endpoint} in "
        f"{len(found.outcomes)} patients by a Cox model (Cox 1972)"
        + f" that also held {', '.join(found.covariates)}"
        * bool(found.covariates)
        + ", with p-values adjusted over the shares (Benjamini and Hochberg 1995). Ridge Cox models with a "
        f"fixed penalty were scored by Harrell's C within {N_FOLDS} folds of patients, over {N_REPEATS} "
        f"divisions. The {found.group_name}s were found in all patients, without their outcomes.",
        [_COX, BENJAMINI],
    )
