"""How often noise is called a finding, in simulated cohorts.

The model is ours without its network, which would take days: ridge Cox, the further summaries, their
weighing on inner folds, and the covariates.

The peer is scikit-survival's ridge Cox on the mean features of the first 400 cohorts, with the same folds.
It has no interval for the C-index, so its finding is a log-rank p under 0.05 between the halves of its
held-out risks.
"""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch

from benchmarks.bench import Bench, peer_bin
from demarcate.analysis.metrics import overall
from demarcate.analysis.risk_evaluation import evaluate_risks
from demarcate.analysis.survival import log_rank_p
from demarcate.core.concordance import Concordance
from demarcate.core.folds import assign_folds
from demarcate.core.survival import Survival
from demarcate.io.slides.bag import Bag
from demarcate.methods.hgsurvnet.baselines import NETWORKS
from demarcate.methods.hgsurvnet.fit import fit_model
from demarcate.methods.hgsurvnet.patient import Patient, build_patient
from demarcate.methods.hgsurvnet.settings import ModelSettings
from demarcate.report.sections.survival_headline import adds_to_covariates

COHORTS = (("no_signal", 0, 1000), ("stage_only", 0.8, 400))
"""Their name, the log hazard ratio of stage, and their number."""
N_PEER_COHORTS = 400
N_PATIENTS, N_FEATURES, N_SITES = 200, 32, 10
SETTINGS = ModelSettings()


def measure(bench: Bench) -> None:
    rng = np.random.default_rng(0)
    bags = (Bag("", rng.normal(size=(8, N_FEATURES))) for _ in range(10 * N_PATIENTS))
    pool = np.array([build_patient([bag], SETTINGS) for bag in bags])
    with patch.dict(NETWORKS, clear=True):
        for name, stage_effect, n_cohorts in COHORTS:
            found = pd.DataFrame(_findings(pool, stage_effect, seed) for seed in range(n_cohorts))
            for metric, rate in found.mean().items():
                bench.record(name, "demarcate", metric, rate, note="simulated")
    _ridge_cox(bench, pool, *COHORTS[0][:2], N_PEER_COHORTS)


def _ridge_cox(bench: Bench, pool: np.ndarray, name: str, stage_effect: float, n_cohorts: int) -> None:
    cohorts = [_cohort(pool, stage_effect, seed) for seed in range(n_cohorts)]
    np.savez(
        bench.scratch / "cohorts.npz",
        means=[[patient.mean for patient in patients] for patients, _ in cohorts],
        **{key: [table[key].tolist() for _, table in cohorts] for key in ("time", "event", "fold")},
    )
    peer = [peer_bin("scikit_survival") / "python", Path(__file__).with_name("peer_cox.py"), "cohorts.npz"]
    rate = bench.run_unrecorded(peer).last_number
    bench.record(name, "scikit-survival", "log_rank_significant", rate, note="simulated")


def _cohort(pool: np.ndarray, stage_effect: float, seed: int) -> tuple[np.ndarray, pd.DataFrame]:
    rng = np.random.default_rng([seed, 1])
    patients, stage = rng.choice(pool, N_PATIENTS, replace=False), rng.normal(size=N_PATIENTS)
    death, last_seen = rng.exponential(np.exp(-stage_effect * stage)), rng.uniform(0, 1.5, N_PATIENTS)
    table = pd.DataFrame({"time": np.minimum(death, last_seen), "event": death < last_seen, "fold": ""})
    table["site"] = rng.integers(N_SITES, size=N_PATIENTS).astype(str)
    table["fold"] = assign_folds(table, n_folds=None, split="auto", seed=seed)
    return patients, table.assign(covariate_stage=stage)


def _findings(pool: np.ndarray, stage_effect: float, seed: int) -> dict[str, bool]:
    patients, table = _cohort(pool, stage_effect, seed)
    clinical = pd.DataFrame({"stage": table["covariate_stage"]} if stage_effect else {}, table.index)
    table = table.join(_out_of_fold("hgsurvnet", patients, table, clinical, seed))
    survival, folds = Survival.of(table), table["fold"].to_numpy(str)
    ours = Concordance(table["risk"].to_numpy(), survival, folds)
    if not stage_effect:
        low, high = ours.interval()
        p = log_rank_p(survival, ours.risk > 0, folds)
        return {"interval_excludes_half": not low <= 0.5 <= high, "log_rank_significant": p < 0.05}
    table["risk_clinical"] = _out_of_fold("clinical", patients, table, clinical, seed)["risk"]
    gains = ours.lead_over(Concordance(table["risk_clinical"].to_numpy(), survival, folds))[1] > 0
    return {"added_value_claimed": gains and adds_to_covariates(overall(evaluate_risks(table).metrics))}


def _out_of_fold(
    name: str, patients: np.ndarray, table: pd.DataFrame, clinical: pd.DataFrame, seed: int
) -> pd.DataFrame:
    risks = []
    for own in (table["fold"] == fold for fold in table["fold"].unique()):
        training: list[Patient] = list(patients[~own])
        model, _ = fit_model(
            name, training, table[~own], clinical[~own], SETTINGS, seed=seed, device=torch.device("cpu")
        )
        risks.append(model.risks(list(patients[own]), clinical[own]))
    return pd.concat(risks)
