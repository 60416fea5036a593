"""MENDER's sentences of the methods paragraph."""

import pandas as pd

from demarcate.methods.mender.settings import MenderSettings
from demarcate.report.summary import Summary

MENDER = (
    "Yuan Z (2024). MENDER: fast and scalable tissue structure identification in spatial omics data. "
    "Nature Communications 15, 207."
)
_LEIDEN = (
    "Traag VA, Waltman L, van Eck NJ (2019). From Louvain to Leiden: guaranteeing well-connected "
    "communities. Scientific Reports 9, 5233."
)


def describe(summary: Summary, settings: MenderSettings, rings: pd.DataFrame) -> None:
    """Put the method ahead of what the evaluation has said of itself."""
    later, summary.methods = summary.methods, ""
    together = "all slices together" if settings.joint else "each slice alone"
    uses_leiden = settings.clustering == "leiden"
    sentences = [
        f"Tissue domains were found with MENDER as implemented in Demarcate, on {together}.",
        _states(settings),
        _context(settings, rings),
        "The contexts were clustered with Leiden."
        if uses_leiden
        else "Domains are the consensus of Gaussian mixtures with a shared covariance, whose surplus "
        "components were merged so as to keep the most information about cell states.",
        "Borders were refined with a Potts model of the cells' states." if settings.refine else "",
    ]
    citations = [MENDER, *([_LEIDEN] if uses_leiden or settings.states is None else [])]
    summary.describe(" ".join(filter(None, [*sentences, later])), citations)


def _states(settings: MenderSettings) -> str:
    if settings.states is not None:
        return f"Cell states were the given types ({settings.states})."
    source = (
        f"the features {settings.features}"
        if settings.features
        else f"log expression of up to {settings.n_genes:,} variable genes"
    )
    resolutions = ", ".join(f"{resolution:g}" for resolution in settings.state_resolutions)
    corrected = settings.joint and settings.batch_correction != "never"
    return (
        f"Cell states were Leiden communities (resolution {resolutions}) in up to {settings.n_pcs} principal "
        f"components of {source}"
        + (f", with Harmony-style correction of batches ({settings.batch_correction})." if corrected else ".")
    )


def _context(settings: MenderSettings, rings: pd.DataFrame) -> str:
    if rings["hops"].all():
        width = "one hop"
    elif rings["width_um"].notna().all():
        width = (
            " to ".join(dict.fromkeys(f"{um:.3g}" for um in rings["width_um"].agg(["min", "max"]))) + " µm"
        )
    else:
        width = "one median nearest-neighbour distance"
    pooled = " and pooled under three Gaussian kernels" if settings.context == "kernels" else ""
    return f"Around each cell, states were counted in {rings['n_rings'].max()} rings of {width}{pooled}."
