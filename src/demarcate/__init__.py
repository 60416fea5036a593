"""Tissue domains, cell states, TADs and survival. The functions load on first use."""

from importlib import import_module
from typing import Any

from demarcate.imports import collector_paused

__version__ = "0.1.0"

_HOMES = {
    "read": "demarcate.io.any_format",
    "stconvm": "demarcate.api.stconvm",
    "mender": "demarcate.api.mender",
    "mender_map": "demarcate.api.mender",
    "wnn": "demarcate.api.wnn",
    "wnn_reference": "demarcate.api.wnn",
    "wnn_map": "demarcate.api.wnn",
    "markers": "demarcate.api.findings",
    "borders": "demarcate.api.findings",
    "spatial_genes": "demarcate.api.findings",
    "compare": "demarcate.api.findings",
    "survival": "demarcate.api.findings",
    "annotate": "demarcate.api.groups",
    "quality": "demarcate.api.groups",
    "atlantic": "demarcate.api.atlantic",
    "compare_tads": "demarcate.api.atlantic",
    "slide_features": "demarcate.api.slide_features",
    "hgsurvnet": "demarcate.api.hgsurvnet",
    "hgsurvnet_predict": "demarcate.api.hgsurvnet",
    "hgsurvnet_explain": "demarcate.api.hgsurvnet",
    "evaluate_risks": "demarcate.analysis.risk_evaluation",
    "InputError": "demarcate.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "pl":
        return import_module("demarcate.pl")
    if name not in _HOMES:
        raise AttributeError(f"module 'demarcate' has no attribute {name!r}")
    with collector_paused():
        globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "pl"]
