"""Censored survival times, and the two ways in which a ranking of patients is held against them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_BLOCK = 512


@dataclass(frozen=True)
class Survival:
    time: Floats
    event: NDArray[np.bool_]
    """True for a death, false for the end of follow-up."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        return cls(table["time"].to_numpy(float), table["event"].to_numpy(bool))

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        return type(self)(self.time[rows], self.event[rows])

    @cached_property
    def _risk_sets(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
        order = np.argsort(self.time, kind="stable")
        ordered = self.time[order]
        return order, ordered.searchsorted(self.time), ordered.searchsorted(self.time, "right") - 1

    def cox_loss(self, risk: Floats) -> tuple[float, Floats]:
        """The negative partial log-likelihood with Breslow's ties, and its gradient in `risk`."""
        order, first_tied, last_tied = self._risk_sets
        log_at_risk = np.logaddexp.accumulate(risk[order][::-1])[::-1][first_tied]
        log_hazard = np.logaddexp.accumulate(np.where(self.event, -log_at_risk, -np.inf)[order])[last_tied]
        return float((log_at_risk - risk)[self.event].sum()), np.exp(risk + log_hazard) - self.event

    def pair_counts(self, risk: Floats) -> tuple[Floats, Floats]:
        """For each patient, the concordant pairs and the comparable pairs that they are in.

        A pair is comparable if one patient is known to have outlived the other. Tied risks count half.
        """
        concordant, comparable = np.zeros((2, len(risk)))
        deaths = np.flatnonzero(self.event)
        for start in range(0, len(deaths), _BLOCK):
            rows = deaths[start : start + _BLOCK]
            died = self.time[rows, None]
            outlived = (died < self.time) | ((died == self.time) & ~self.event)
            agreement = outlived * (np.sign(risk[rows, None] - risk) + 1) / 2
            for total, pairs in ((concordant, agreement), (comparable, outlived)):
                total += pairs.sum(axis=0)
                total[rows] += pairs.sum(axis=1)
        return concordant, comparable

    def concordance(self, risk: Floats) -> float:
        """Harrell's C; NaN without a comparable pair."""
        concordant, comparable = self.pair_counts(risk)
        return float(concordant.sum() / comparable.sum()) if comparable.any() else np.nan
