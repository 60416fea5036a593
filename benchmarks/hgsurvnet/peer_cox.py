"""scikit-survival's ridge Cox on mean features.

peer_cox.py FEATURES OUTCOMES RISK_TSV: prints its C-index on our folds.
peer_cox.py COHORTS.npz: prints the share of cohorts in which its held-out risk groups differ in survival.
"""

import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv


def fitted_without_each(folds, means, survival):
    model = make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis(alpha=2 * means.shape[1]))
    for fold in np.unique(folds):
        held_out = folds == fold
        yield held_out, model.fit(means[~held_out], survival[~held_out])


def c_index(features, outcomes, ours):
    files = {path.stem: path for path in Path(features).rglob("*.h5")}
    by_patient = pd.read_csv(outcomes, sep="\t").groupby("patient_id")
    pooled = (
        np.concatenate([h5py.File(files[slide])["features"][()] for slide in slides])
        for _, slides in by_patient["slide_id"]
    )
    means, patients = np.array([own.mean(axis=0, dtype=float) for own in pooled]), by_patient.first()
    survival = Surv.from_arrays(patients["event"] == 1, patients["time_days"])
    folds = pd.read_csv(ours, sep="\t", index_col="patient")["fold"][patients.index].to_numpy()
    models = fitted_without_each(folds, means, survival)
    return np.mean([model.score(means[rows], survival[rows]) for rows, model in models])


def null_rate(cohorts):
    found = []
    for means, time, event, folds in zip(
        *map(np.load(cohorts).get, ("means", "time", "event", "fold")), strict=True
    ):
        survival, high = Surv.from_arrays(event, time), np.zeros(len(time), bool)
        for rows, model in fitted_without_each(folds, means, survival):
            high[rows] = model.predict(means[rows]) > np.median(model.predict(means[~rows]))
        found.append(compare_survival(survival, high)[1] < 0.05)
    return np.mean(found)


print((null_rate if len(sys.argv) == 2 else c_index)(*sys.argv[1:]))
