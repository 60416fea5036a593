"""The record that every job leaves: what made its files, from what, and at what cost."""

import json
import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from demarcate import __version__
from demarcate.workflow.checksums import SAMPLED

Record = dict[str, Any]
FORMAT_VERSION = 1
RECORDS = ".steps"
"""The folder of records in a results folder. In work/, a job's record lies beside its files."""
WORK_RECORD = "record.json"
NAME_RECORD = Path(RECORDS, ".names.json")
_PACKAGES = (
    *("snakemake", "numpy", "scipy", "pandas", "numba", "scikit-learn", "anndata", "mudata"),
    *("torch", "timm", "openslide-python", "cooler", "hictkpy", "matplotlib"),
)


def record_path(folder: Path, step: str, sample: str | None = None) -> Path:
    return folder / RECORDS / (f"{step}.json" if sample is None else f"{step}.{sample}.json")


def read_record(path: Path) -> Record | None:
    with suppress(FileNotFoundError):
        return json.loads(path.read_text(encoding="utf-8"))
    return None


def records_in(folder: Path) -> dict[Path, Record]:
    """Those of the jobs that filled a results folder."""
    paths = sorted((folder / RECORDS).glob("[!.]*.json"))
    return {path: record for path in paths if (record := read_record(path))}


def earlier_records(inputs: list[Path], folder: Path | None) -> list[Record]:
    """Of the jobs that made `inputs`. Another analysis, such as a reference, tells of its own steps."""
    beside = dict.fromkeys(path.parent / WORK_RECORD for path in inputs if path.parts[0] == "work")
    records = [record for path in beside if (record := read_record(path))]
    names = {str(path) for path in inputs}
    if folder and any(name.startswith((f"{folder}/", "work/analyses/")) for name in names):
        records += [one for one in records_in(folder).values() if not names.isdisjoint(one["outputs"])]
    return records


def provenance(values: dict[str, Any], key: str, earlier: list[Record]) -> Record:
    """All of a job's record that is known before it runs."""
    inputs = {path: identity for record in earlier for path, identity in record["inputs"].items()}
    for path, checksum in values.get("inputs", {}).items():
        stat, whole = Path(path).stat(), None if checksum.startswith(SAMPLED) else checksum
        inputs[path] = {"bytes": stat.st_size, "modified_ns": stat.st_mtime_ns, "sha256": whole}
    return {
        "format_version": FORMAT_VERSION,
        "key": key,
        "method": values.get("method"),
        "versions": {"demarcate": __version__, "python": platform.python_version(), **_installed_versions()},
        "settings": values.get("settings", {}),
        "seed": values.get("seed", 0),
        "inputs": inputs,
        "downloads": values.get("downloads", []),
    }


@cache
def _installed_versions() -> dict[str, str]:
    return {
        name: found.version for name in _PACKAGES for found in list(metadata.distributions(name=name))[:1]
    }
