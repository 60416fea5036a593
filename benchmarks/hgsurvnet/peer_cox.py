"""scikit-survival's ridge Cox on mean features: peer_cox.py FEATURES OUTCOMES RISK_TSV."""

import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

features, outcomes, ours = map(Path, sys.argv[1:])
files = {path.stem: path for path in features.rglob("*.h5")}
by_patient = pd.read_csv(outcomes, sep="\t").groupby("patient_id")
means = np.array(
    [
        np.concatenate([h5py.File(files[slide])["features"][()] for slide in slides]).mean(
            axis=0, dtype=float
        )
        for _, slides in by_patient["slide_id"]
    ]
)
patients = by_patient.first()
survival = Surv.from_arrays(patients["event"] == 1, patients["time_days"])
folds = pd.read_csv(ours, sep="\t", index_col="patient")["fold"][patients.index].to_numpy()
model = make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis(alpha=2 * means.shape[1]))
scores = []
for fold in np.unique(folds):
    held_out = folds == fold
    scores.append(model.fit(means[~held_out], survival[~held_out]).score(means[held_out], survival[held_out]))
print(np.mean(scores))
