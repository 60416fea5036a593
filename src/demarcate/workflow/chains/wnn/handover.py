"""The files between the steps of WNN."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
from anndata.io import read_elem, write_elem

CELLS = "cells.h5mu"


def save(path: Path, parts: Mapping[str, Any]) -> None:
    """Arrays, tables and dictionaries of them, in AnnData's HDF5 encoding."""
    with h5py.File(path, "w", track_order=True) as file:
        for name, part in parts.items():
            write_elem(file, name, part)


def load(path: Path, *names: str) -> dict[str, Any]:
    """The parts `names`, or all in the order in which they were saved."""
    with h5py.File(path, "r") as file:
        return {name: read_elem(file[name]) for name in names or file}
