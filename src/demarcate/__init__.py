"""Tissue domains, cell states, TADs and survival. The functions load on first use."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "read": "demarcate.io.any_format",
    "stconvm": "demarcate.methods.stconvm.api",
    "mender": "demarcate.methods.mender.api",
    "mender_map": "demarcate.methods.mender.api",
    "wnn": "demarcate.methods.wnn.api",
    "wnn_reference": "demarcate.methods.wnn.api",
    "wnn_map": "demarcate.methods.wnn.api",
    "atlantic": "demarcate.methods.atlantic.api",
    "slide_features": "demarcate.methods.hgsurvnet.slides.api",
    "hgsurvnet": "demarcate.methods.hgsurvnet.api",
    "hgsurvnet_predict": "demarcate.methods.hgsurvnet.api",
    "InputError": "demarcate.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'demarcate' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
