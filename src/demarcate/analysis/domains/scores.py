"""Domains and transferred labels against the truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demarcate.analysis.domains.result import DomainResult
from demarcate.analysis.metrics import Metrics
from demarcate.analysis.partitions import agreement, contingency
from demarcate.errors import concern, examples


def numbers_of_domains(result: DomainResult) -> list[int]:
    """In each set of domains."""
    return [len(result.domains[scope.rows].dropna().unique()) for scope in result.scopes]


def score_domains(metrics: Metrics, result: DomainResult, truth: pd.Categorical | None) -> None:
    """Add the number of domains and, with labels, ARI and NMI."""
    metrics.add("n_domains", float(np.mean(numbers_of_domains(result))), n=result.adata.n_obs)
    if truth is None:
        return
    scored, n_scored = [], 0
    for part in result.slices:
        true, found = truth[part.rows], result.domains[part.rows]
        if n := int((~true.isna() & ~found.isna()).sum()):
            scored.append(agreement(true, found))
            n_scored += n
            for name, value in scored[-1].items():
                metrics.add(name, value, n=n, sample=part.sample, group=part.name)
    for name, value in pd.DataFrame(scored).mean().items():
        metrics.add(str(name), value, n=n_scored)
    if len(scored) > 1 and len(result.scopes) == 1:
        for name, value in agreement(truth, result.domains).items():
            metrics.add(f"pooled_{name}", value, n=n_scored)


def confusion_table(result: DomainResult, truth: pd.Categorical | None) -> pd.DataFrame:
    """truth, domain and n."""
    if truth is None:
        return pd.DataFrame(columns=["truth", "domain", "n"])
    tables = (contingency(truth[scope.rows], result.domains[scope.rows]) for scope in result.scopes)
    return result.by_scope(
        [table.rename_axis(index="truth", columns="domain").stack().reset_index(name="n") for table in tables]
    )


def score_coverage(metrics: Metrics, result: DomainResult) -> None:
    """Add the share of the rows that another tool labelled."""
    covered = ~result.domains.isna()
    for part in result.slices:
        metrics.add(
            "coverage", covered[part.rows].mean(), n=len(part.rows), sample=part.sample, group=part.name
        )
    metrics.add("coverage", covered.mean(), n=len(covered))
    if not covered.all():
        concern(f"Scores cover the {covered.sum():,} of {len(covered):,} {result.unit} that the tool labels.")


def score_transfer(
    metrics: Metrics,
    truth: pd.Categorical,
    found: pd.Categorical,
    groups: Mapping[tuple[str, str], NDArray[np.intp]],
    prefix: str = "",
) -> None:
    """Add the scores of the rows of each (sample, group), and their means."""
    scored = []
    for (sample, group), rows in groups.items():
        if (table := contingency(truth[rows], found[rows])).size:
            scored.append(_matches(table) | agreement(truth[rows], found[rows]))
            for name, value in scored[-1].items():
                metrics.add(prefix + name, value, n=table.to_numpy().sum(), sample=sample, group=group)
    for name, value in pd.DataFrame(scored).mean().items():
        metrics.add(f"{prefix}{name}", value, n=int((~truth.isna() & ~found.isna()).sum()))


def score_mapping(result: DomainResult, truth: pd.Categorical | None) -> pd.DataFrame:
    """The metrics of labels that a reference gave, with their `score` in `obs`."""
    metrics, labels, scores = Metrics(), result.domains, result.adata.obs["score"]
    metrics.add("mean_score", float(scores.mean()), n=scores.count())
    if truth is not None:
        score_transfer(
            metrics, truth, labels, {(part.sample, part.name): part.rows for part in result.slices}
        )
        if not truth.categories.isin(labels.categories).any():
            concern(
                f"The true labels ({examples(truth.categories)}) are named unlike the transferred ones "
                f"({examples(labels.categories)}), so only ARI and NMI are meaningful."
            )
    return metrics.table()


def score_held_out(metrics: Metrics, obs: pd.DataFrame) -> None:
    """Score `held_out_label` against `annotation` in each `held_out_fold`."""
    folds = obs.groupby("held_out_fold", observed=True).indices
    groups = {("all", str(name)): rows for name, rows in folds.items()}
    score_transfer(metrics, obs["annotation"].array, obs["held_out_label"].array, groups, "held_out_")


def _matches(table: pd.DataFrame) -> dict[str, float]:
    same_names = table.reindex(columns=table.index, fill_value=0).to_numpy()
    right, true_sizes = np.diag(same_names), table.to_numpy().sum(axis=1)
    f1 = 2 * right / (true_sizes + same_names.sum(axis=0))
    return {"accuracy": right.sum() / true_sizes.sum(), "macro_F1": f1.mean()}
