"""Calls as tables in base pairs, 0-based and half-open."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from demarcate.io.contacts.band import Band, Spans
from demarcate.methods.atlantic.calls import Calls


@dataclass(frozen=True)
class Domains:
    tads: pd.DataFrame
    """chrom, start, end."""
    sub_tads: pd.DataFrame
    """chrom, start, end."""
    boundaries: pd.DataFrame
    """chrom, position, strength, and kind: `boundary` between two TADs, `end` where one meets no other."""
    insulation: pd.DataFrame
    """chrom, start, end, insulation, for each bin that has a score."""


def as_tables(band: Band, calls: Calls) -> Domains:
    def intervals(spans: Spans) -> pd.DataFrame:
        starts, ends = band.positions(spans).T
        return pd.DataFrame({"chrom": band.chrom, "start": starts, "end": ends})

    edges = np.unique(calls.tads)
    between = np.isin(edges, calls.tads[:, 0]) & np.isin(edges, calls.tads[:, 1])
    boundaries = {
        "chrom": band.chrom,
        "position": band.positions(edges),
        "strength": calls.strength[edges],
        "kind": np.where(between, "boundary", "end"),
    }
    scored = np.flatnonzero(np.isfinite(calls.insulation))
    insulation = intervals(np.column_stack([scored, scored + 1])).assign(insulation=calls.insulation[scored])
    return Domains(intervals(calls.tads), intervals(calls.sub_tads), pd.DataFrame(boundaries), insulation)


def joined(chromosomes: Iterable[Domains]) -> Domains:
    parts = list(chromosomes)
    tables = ([getattr(part, field.name) for part in parts] for field in fields(Domains))
    return Domains(*(pd.concat(pieces, ignore_index=True) for pieces in tables))
