"""The format, version and provenance at the root of a reference's HDF5 file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py

from demarcate.errors import InputError


@dataclass(frozen=True)
class Stamp:
    method: str
    version: int

    @property
    def format(self) -> str:
        return f"demarcate {self.method.lower()} reference"

    def write(self, file: h5py.File, provenance: Mapping[str, Any]) -> None:
        file.attrs.update(format=self.format, version=self.version, demarcate=json.dumps(provenance))

    def check(self, file: h5py.File, path: Path) -> None:
        if file.attrs.get("format") != self.format:
            raise InputError(
                f"{path} is not a {self.method} reference. Give the reference.h5 of a "
                f"`{self.method.lower()}` analysis."
            )
        if (version := file.attrs["version"]) != self.version:
            raise InputError(f"{path} has format version {version}, not {self.version}. Update Demarcate.")
