"""The methods paragraph of a survival analysis."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from demarcate.analysis.hazard_ratios import COX_VARIANCE_FACTOR
from demarcate.analysis.risk_evaluation import RiskEvaluation, endpoint_of
from demarcate.core.concordance import RANK_VARIANCE_FACTOR
from demarcate.core.folds import holds_sites_out, is_training
from demarcate.core.names import listed
from demarcate.io.slides.records import Gathered
from demarcate.methods.hgsurvnet.settings import ModelSettings
from demarcate.methods.hgsurvnet.slides.settings import SlideSettings
from demarcate.report.methods.encoders import cited_encoder
from demarcate.report.summary import Summary

_DI = (
    "Di D, Zou C, Feng Y, et al. (2022). Generating hypergraph-based high-order representations of "
    "whole-slide histopathological images for survival prediction. IEEE Transactions on Pattern Analysis and "
    "Machine Intelligence 45:5800–5815."
)
_HARRELL = (
    "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). Evaluating the yield of medical tests. JAMA."
)
_GRAF = (
    "Graf E, Schmoor C, Sauerbrei W, Schumacher M (1999). Assessment and comparison of prognostic "
    "classification schemes for survival data. Statistics in Medicine 18:2529–2545."
)
_ILSE = "Ilse M, Tomczak JM, Welling M (2018). Attention-based deep multiple instance learning. ICML."
_BASELINES = {
    "ridge": "ridge Cox regression on the mean features",
    "attention_mil": "an attention network (Ilse et al. 2018)",
    "pairwise_graph": "a pairwise graph network",
}
_HEADS = {
    "mlp": "a three-layer perceptron",
    "lasso": "lasso Cox regression",
    "elastic_net": "elastic-net Cox regression",
    "boosted": "a Cox model of boosted stumps",
}
_SAMPLING = {
    "random": "at random",
    "topological": "along rings inside each tissue region",
    "both": "at random and along rings inside each tissue region",
}
_OPENSLIDE = (
    "Goode A, et al. OpenSlide: a vendor-neutral software foundation for digital pathology. "
    "J Pathol Inform 4:27 (2013)."
)


def describe_slides(summary: Summary, gathered: Gathered, settings: SlideSettings) -> None:
    precisions = " or ".join(sorted({one.precision for one in gathered.slides.values() if one.image}))
    if not precisions:
        stated = f" ({gathered.encoder})" if gathered.encoder else ""
        summary.describe(f"Each patch was given as {gathered.n_features} ready features{stated}.", [])
        return
    encoder, cited = cited_encoder(settings.encoder)
    libraries = sorted({one.library for one in gathered.slides.values() if one.image})
    readers = " or ".join(name + " (Goode et al. 2013)" * (name == "OpenSlide") for name in libraries)
    summary.describe(
        f"Slides were read with {readers}, and tissue was told from glass and ink by its "
        f"hue. Up to {settings.n_patches:,} patches a slide were taken {_SAMPLING[settings.sampling]}, and "
        f"encoded in {precisions} by {encoder} into {gathered.n_features:,} features ({gathered.encoder}).",
        [*[_OPENSLIDE] * ("OpenSlide" in libraries), *cited],
    )


def describe_model(summary: Summary, record: Mapping[str, Any]) -> None:
    """`record` is that of the saved model."""
    settings = ModelSettings(**record["settings"])
    edges = {
        "phenotype": f"its {settings.phenotype_neighbours} nearest in feature space",
        "topology": f"its {settings.topological_neighbours} nearest in the tissue",
    }
    parts = f", within parts of at most {settings.part_patches} patches" if settings.part_patches else ""
    sentences = [
        "Risks were predicted with HGSurvNet (Di et al. 2022) as implemented in Demarcate.",
        "The patches of a patient's slides were pooled, and hyperedges joined each patch with "
        f"{edges.get(settings.hypergraph) or ' and with '.join(edges.values())}{parts}.",
        f"{settings.layers} max-mask layers of {settings.width} channels were trained with the "
        f"{'Cox' if settings.loss == 'cox' else settings.loss.upper()} loss, and {_HEADS[settings.head]} "
        "gave the risk. Training was stopped by the concordance of training patients set aside.",
    ]
    if settings.members > 1:
        sentences.append(f"{settings.members} such networks were averaged.")
    if "ridge" in (paths := record["paths"]):
        sentences.append(
            "The network's risk was combined with ridge Cox models of the mean features and of further "
            "summaries of them, in favour of the means unless the patients set aside said otherwise. In the "
            f"saved model the three have {paths['network']:.0%}, {paths['ridge']:.0%} and "
            f"{paths['summaries']:.0%} of the weight."
        )
    elif settings.linear_path:
        sentences.append("The risk was combined with a ridge Cox model of summaries of the patch features.")
    if settings.covariates:
        sentences.append(
            f"A last Cox model added {listed(settings.covariates)}, imputed from the training patients."
        )
    if others := [_BASELINES[name] for name in record["baselines"] if name in _BASELINES]:
        alike = ", each with the same covariates" * bool(settings.covariates)
        sentences.append(f"The same patients were used to fit {listed(others)}{alike}.")
    cited = [_DI, *[_ILSE] * ("attention_mil" in record["baselines"])]
    summary.describe(" ".join(sentences), cited)


def describe_scores(summary: Summary, found: RiskEvaluation, patients: pd.DataFrame | None = None) -> None:
    """`patients` also holds those who were not scored."""
    if found.comparison.empty:
        return
    scored, n_folds = found.scored, found.scored["fold"].nunique()
    who = f"{len(scored):,} patients ({scored['event'].sum():,.0f} {endpoint_of(scored).events})"
    sentences = [f"The endpoint was {endpoint_of(scored).name}." * endpoint_of(scored).is_stated]
    if n_folds > 1:
        sentences.append(
            f"The {who} were cross-validated in {n_folds} folds that kept each "
            f"{'hospital' if holds_sites_out(scored) else 'patient'} whole, and the concordance index "
            "(Harrell et al. 1982) was averaged over the folds. Variances were multiplied by "
            f"{RANK_VARIANCE_FACTOR:g} for it and for the log-rank test, and by {COX_VARIANCE_FACTOR:g} "
            "for the risk's hazard ratios, because the folds depend on each other."
        )
    else:
        if patients is not None and (n_training := is_training(patients["fold"]).sum()):
            sentences.append(f"The models were fitted to the {n_training:,} patients set apart for training.")
        sentences.append(f"One set of {who} was scored by the concordance index (Harrell et al. 1982).")
    has_sites = found.comparison["within_site"].notna().any()
    strata = " and ".join(["fold"] * (n_folds > 1) + ["hospital"] * bool(has_sites))
    sentences += [
        "The 95% intervals of the concordance come from its variance as a U-statistic.",
        "It was also taken over the pairs of patients from one hospital." * bool(has_sites),
        f"Hazard ratios come from one Cox model with Efron's ties{strata and ', stratified by '}{strata}.",
    ]
    if len(found.calibration):
        sentences.append(
            "Survival probabilities rest on Breslow's baseline hazard of the training patients, and were "
            "judged by the Brier score, weighted for censoring (Graf et al. 1999)."
        )
    summary.describe(" ".join(filter(None, sentences)), [_HARRELL, *[_GRAF] * bool(len(found.calibration))])
