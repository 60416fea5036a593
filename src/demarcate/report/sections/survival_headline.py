"""The answer of a survival analysis, in plain sentences."""

import pandas as pd

from demarcate.analysis.metrics import overall
from demarcate.analysis.risk_evaluation import RiskEvaluation, covariates_of, endpoint_of
from demarcate.core.folds import holds_sites_out
from demarcate.core.names import listed
from demarcate.io.clinical.endpoints import endpoints_differ


def adds_to_covariates(scores: pd.Series) -> bool:
    """The ranking must gain, and the images' risk must tell more than the covariates within hospitals."""
    return bool(scores.get("c_index_gain_low", 0) > 0 and scores.get("hazard_ratio_per_sd_low", 1) > 1)


def headline(found: RiskEvaluation, subject: str = "The slides") -> str:
    """`subject` is a plural."""
    if found.comparison.empty:
        return "No patients' outcomes could be compared, so the risks were not scored."
    scored, scores = found.scored, overall(found.metrics)
    endpoint = endpoint_of(scored)
    answer = _added_value if "c_index_gain" in scores else _without_covariates
    design = ", with hospitals held out" * holds_sites_out(scored)
    sentences = [
        answer(found, scores, subject),
        "The C-index is the share of pairs of patients that are ranked rightly, and 0.5 is chance; it "
        f"rests on {len(scored):,} patients with {scored['event'].sum():,.0f} {endpoint.events}{design}.",
        _against(found, scores),
    ]
    return " ".join(filter(None, sentences))


def prediction_headline(found: RiskEvaluation, patients: pd.DataFrame) -> str:
    fitted_to, here = endpoint_of(patients, "model_endpoint"), endpoint_of(patients)
    n_high, n_seen = (patients["group"] == "high").sum(), sum(patients.get("in_training", []))
    sentences = [f"The model of {fitted_to.name} puts {n_high:,} of {len(patients):,} patients at high risk."]
    if n_seen:
        sentences.append(f"It was fitted to {n_seen:,} of them, who are not scored.")
    if len(found.comparison) and endpoints_differ(fitted_to.name, here.name):
        sentences.append(f"The scores are of another endpoint, {here.name}.")
    if len(found.comparison) and "in_training" not in patients:
        sentences.append("It has no record of its training patients, and the scores hold only for others.")
    return "\n".join([*([] if found.comparison.empty else [headline(found)]), " ".join(sentences)])


def _with_interval(scores: pd.Series, name: str, style: str = ".3f") -> str:
    value, low, high = (format(scores[name + end], style) for end in ("", "_low", "_high"))
    return f"{value} (95% interval {low} to {high})"


def _added_value(found: RiskEvaluation, scores: pd.Series, subject: str) -> str:
    verb = "add" if adds_to_covariates(scores) else "are not shown to add"
    ratio = ""
    if "hazard_ratio_per_sd_high" in scores:
        ratio = (
            f", and the adjusted hazard ratio is {_with_interval(scores, 'hazard_ratio_per_sd', '.2f')} per "
            "standard deviation of the image's risk"
        )
    return (
        f"{subject} {verb} to {listed(list(covariates_of(found.scored)))} in predicting "
        f"{endpoint_of(found.scored).name}: they change the C-index by "
        f"{_with_interval(scores, 'c_index_gain', '+.3f')}, from {scores['c_index_clinical']:.3f} to "
        f"{scores['c_index']:.3f}{ratio}."
    )


def _without_covariates(found: RiskEvaluation, scores: pd.Series, subject: str) -> str:
    verb = "predict" if scores["c_index_low"] > 0.5 else "are not shown to predict"
    return (
        f"{subject} {verb} {endpoint_of(found.scored).name} better than chance, with a C-index of "
        f"{_with_interval(scores, 'c_index')}"
        f"{'; no covariates were given, so what they add is not known' * ('c_index_image' in scores)}."
    )


def _against(found: RiskEvaluation, scores: pd.Series) -> str:
    """The figures that a reader should hold against the answer."""
    own, clauses = "c_index_image" if "c_index_image" in scores else "c_index", []
    if "c_index_gain" in scores:
        clauses.append(f"the image alone has {scores[own]:.3f}")
    if (within := f"{own}_within_site") in scores and found.scored["site"].nunique() > 1:
        doubt = ", which may be chance" * bool(scores[f"{within}_low"] <= 0.5)
        subject = "it has" if clauses else "the C-index is"
        clauses.append(f"between patients of one hospital {subject} {scores[within]:.3f}{doubt}")
    others = found.comparison.iloc[1:].drop(["image", "clinical"], errors="ignore")
    if len(others):
        best = others.loc[others["c_index"].idxmax()]
        clauses.append(f"the best baseline has {best['c_index']:.3f} ({best['model']})")
    text = "; ".join(clauses)
    return text and f"{text[0].upper()}{text[1:]}."
