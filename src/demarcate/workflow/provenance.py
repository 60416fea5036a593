"""The record that every job leaves beside its output: what made it, from what, and at what cost."""

import hashlib
import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from demarcate import __version__
from demarcate.workflow.job import digest

FORMAT_VERSION = 1
RECORD = "provenance.json"
_LARGEST_HASHED = 100_000_000
_PACKAGES = (
    *("snakemake", "numpy", "scipy", "pandas", "numba", "scikit-learn", "anndata", "mudata", "igraph"),
    *("torch", "timm", "openslide-python", "cooler", "hictkpy", "matplotlib"),
)


def read_record(folder: str | Path) -> dict[str, Any]:
    return json.loads(Path(folder, RECORD).read_text(encoding="utf-8"))


def key_of(order: dict[str, Any], earlier: list[dict[str, Any]]) -> str:
    """Changes with the inputs, settings and code of the job and of all before it."""
    return digest([order, sorted({record["key"] for record in earlier})])


def describe(order: dict[str, Any], earlier: list[dict[str, Any]]) -> dict[str, Any]:
    """All of a job's record that is known before it runs."""
    inputs = {path: identity for record in earlier for path, identity in record["inputs"].items()}
    for path, (size, modified) in order["identities"].items():
        if (inputs.get(path, {}).get("bytes"), inputs.get(path, {}).get("modified_ns")) != (size, modified):
            inputs[path] = {"bytes": size, "modified_ns": modified, "sha256": _sha256(Path(path), size)}
    return {
        "format_version": FORMAT_VERSION,
        "key": key_of(order, earlier),
        "method": order["details"].get("method"),
        "versions": {"demarcate": __version__, "python": platform.python_version(), **_installed_versions()},
        "settings": order["settings"],
        "seed": order["seed"],
        "inputs": inputs,
        "downloads": order["details"].get("downloads") or next((r["downloads"] for r in earlier), []),
    }


def _sha256(path: Path, size: int) -> str | None:
    if size > _LARGEST_HASHED:
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _installed_versions() -> dict[str, str]:
    return {
        name: found.version for name in _PACKAGES for found in list(metadata.distributions(name=name))[:1]
    }
