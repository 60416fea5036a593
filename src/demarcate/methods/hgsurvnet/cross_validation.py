"""Giving every patient a risk from a model that never saw them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from demarcate.core.devices import pick_device
from demarcate.core.progress import progress
from demarcate.core.survival import Survival
from demarcate.io.clinical.join import Cohort
from demarcate.io.slides.bag import Bag
from demarcate.methods.hgsurvnet.fit import fit_model
from demarcate.methods.hgsurvnet.folds import assign_folds
from demarcate.methods.hgsurvnet.model import Model, grouped
from demarcate.methods.hgsurvnet.network import BagNetwork, HGSurvNet
from demarcate.methods.hgsurvnet.patient import Patient, build_patients
from demarcate.methods.hgsurvnet.settings import ComparisonSettings, ModelSettings

Plain = dict[str, Any]
Remember = Callable[[str, Callable[[], Plain]], Plain]
"""Gives the result of a named piece of work, which it may have kept from an earlier attempt."""


@dataclass(frozen=True)
class CrossValidation:
    cohort: Cohort
    patients: Sequence[Patient]
    folds: pd.Series
    seed: int
    device: torch.device
    remember: Remember

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        read: Callable[[str], Bag],
        design: ComparisonSettings,
        settings: ModelSettings,
        seed: int,
        remember: Remember = lambda name, compute: compute(),
    ) -> Self:
        folds = assign_folds(cohort.patients, n_folds=design.folds, split=design.split, seed=seed)
        device = pick_device(design.device)
        return cls(cohort, build_patients(cohort.slides, read, settings), folds, seed, device, remember)

    def run(
        self, settings: ModelSettings, kind: type[BagNetwork] = HGSurvNet
    ) -> tuple[pd.Series, pd.DataFrame]:
        """Each patient's risk, and each fold's training curves."""
        risk, curves = pd.Series(np.nan, self.folds.index), []
        for number, fold in enumerate(progress(sorted(self.folds.unique()), f"folds of {kind.__name__}")):
            result = self.remember(
                f"{kind.__name__}_{number}", partial(self._hold_out, fold, number, settings, kind)
            )
            risk[self.folds == fold] = result["risk"]
            curves.append(pd.DataFrame({"fold": fold, **result["curves"]}))
        return risk, pd.concat(curves, ignore_index=True)

    def _hold_out(self, fold: str, number: int, settings: ModelSettings, kind: type[BagNetwork]) -> Plain:
        held_out = (self.folds == fold).to_numpy()
        model, curves = fit_model(
            list(compress(self.patients, ~held_out)),
            Survival.of(self.cohort.patients[~held_out]),
            self.cohort.covariates[~held_out],
            settings,
            seed=int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0]),
            device=self.device,
            kind=kind,
        )
        risk = model.risk(list(compress(self.patients, held_out)), self.cohort.covariates[held_out])
        return {"risk": risk.tolist(), "curves": curves.to_dict("list")}

    def fit_to_all(self, settings: ModelSettings) -> Model:
        survival, covariates = Survival.of(self.cohort.patients), self.cohort.covariates
        return fit_model(self.patients, survival, covariates, settings, seed=self.seed, device=self.device)[0]

    def table(self, risk: pd.Series) -> pd.DataFrame:
        """By patient: fold, risk, group, time, event, site, patches and slides."""
        known = self.cohort.patients
        return grouped(risk).assign(
            fold=self.folds,
            time=known["time"],
            event=known["event"].astype(int),
            site=known["site"],
            patches=[sum(patient.patches_by_slide.values()) for patient in self.patients],
            slides=["; ".join(slides) for slides in self.cohort.slides.values()],
        )
