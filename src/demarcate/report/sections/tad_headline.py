"""What an analysis of TADs found, in two or three sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from demarcate.analysis.boundary_changes import CHANGES
from demarcate.analysis.boundary_tests import FDR, SMALL_SHARE
from demarcate.analysis.tad_evaluation import TadEvaluation
from demarcate.core.names import listed, span

_MOST_TOLD = 2


def headline(found: TadEvaluation) -> str:
    samples = found.samples.set_index("sample")
    if not samples["n_tads"].any():
        return "No TADs were found: no stretch has more contacts within it than with its neighbours."
    contrasts = found.strength_changes[found.strength_changes["boundaries"] > 0]
    if contrasts.empty:
        return " ".join(filter(None, [_tads(samples, found.conditions), _support(samples, found.agreement)]))
    told = contrasts.loc[contrasts[list(CHANGES)].sum(axis=1).nlargest(_MOST_TOLD).index].sort_index()
    sentences = [_contrast(row) for row in told.itertuples()]
    if (n_more := len(contrasts) - len(told)) > 0:
        sentences.append(
            f"{n_more:,} more {'comparisons are' if n_more > 1 else 'comparison is'} listed below."
        )
    context = f"{_covered(told)} {_tads(samples, found.conditions)}"
    return (" " if len(sentences) == 1 else "\n").join([" ".join(sentences), context])


def _contrast(row: Any) -> str:
    counts = {kind: n for kind in CHANGES if (n := getattr(row, kind))}
    parts = [f"{n:,} {'is' if n == 1 else 'are'} {kind}" for kind, n in counts.items()]
    changed = listed(parts or ["none has clearly changed"])
    # A share of a strength near 0 would mean nothing.
    unit, form = (row.base_strength, ".0%") if row.base_strength > 0.05 else (1, ".2f")
    change, low, high = (value / unit for value in (row.difference, row.low, row.high))
    form = ".1%" if form == ".0%" and high - low < 0.02 else form
    interval = f"95% interval {low:+{form}} to {high:+{form}}".replace("-", "−")
    if max(-row.low, row.high) < SMALL_SHARE * row.base_strength:
        overall = "changed by less than a tenth"
    elif low <= 0 <= high:
        overall = "not clearly weaker or stronger"
    else:
        overall = f"{abs(change):{form}} {'weaker' if change < 0 else 'stronger'}"
    return (
        f"Of {row.tested:,} boundaries, {changed} in {row.condition} compared with {row.base}, and the "
        f"average boundary is {overall} ({interval})."
    )


def _covered(contrasts: pd.DataFrame) -> str:
    rate = f"a false discovery rate of {FDR:.0%}"
    if (contrasts["error_from"] == "counting").any():
        covered = "covers only counting noise, not the variation between libraries"
        return f"Without replicates, the test, at {rate}, {covered}."
    alone = [
        *contrasts["base"][contrasts["base_samples"] == 1],
        *contrasts["condition"][contrasts["samples"] == 1],
    ]
    assumed = (
        f", taken to hold also for the single sample of {listed(list(dict.fromkeys(alone)))}" if alone else ""
    )
    return f"The test, at {rate}, allows for the variation between replicates{assumed}."


def _tads(samples: pd.DataFrame, conditions: Mapping[str, str]) -> str:
    groups = samples.groupby(samples.index.map(conditions), sort=False)
    if len(groups) > 1:
        if len(groups) > _MOST_TOLD + 1:
            return f"The {len(samples):,} samples have {span(samples['n_tads'], ',.0f')} TADs each."
        counts = [f"{span(own['n_tads'], ',.0f')} TADs in {name}" for name, own in groups]
        return f"There are {listed(counts)}."
    who = f"Each of the {len(samples):,} samples" if len(samples) > 1 else "The map"
    return (
        f"{who} has {span(samples['n_tads'], ',.0f')} TADs, with a median size of "
        f"{span(samples['median_size'] / 1000, ',.0f')} kb, which cover "
        f"{span(samples['coverage'], '.0%')} of the mapped genome."
    )


def _support(samples: pd.DataFrame, agreement: pd.DataFrame) -> str:
    """One sentence, or nothing."""
    parts = []
    if len(f1 := agreement["f1"][agreement["replicates"].astype(bool)]):
        parts.append(f"Replicates share {span(f1, '.0%')} of their boundaries")
    if "boundary_f1" in samples:
        match = span(samples["boundary_f1"], ".2f")
        parts.append(
            f"{'the' if parts else 'The'} boundaries match the labels at {match}, where 1 is perfect"
        )
    for column in samples.filter(regex="^peak_fold_").columns[:1]:
        mark = column.removeprefix("peak_fold_")
        parts.append(
            f"{mark} peaks are {span(samples[column], '.1f')} times as dense at boundaries as by chance"
        )
    return "; ".join(parts) + "." * bool(parts)
