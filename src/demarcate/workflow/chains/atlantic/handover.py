"""The files between the steps: HDF5, with a numbered group for each chromosome."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import h5py
from scipy import sparse

from demarcate.io.contacts.band import Band

BANDS, EMBEDDINGS, CALLS, FACTS = "bands.h5", "embeddings.h5", "calls.h5", "map.json"
_PLAIN = ("chrom", "length", "bin_size", "contacts", "balance")


def write_groups(path: Path, groups: Iterable[Mapping[str, Any]]) -> None:
    with h5py.File(path, "w") as file:
        for number, arrays in enumerate(groups):
            file.create_group(str(number)).update(arrays)


def read_groups(path: Path) -> Iterator[dict[str, Any]]:
    with h5py.File(path, "r", locking=False) as file:
        for number in range(len(file)):
            yield {name: stored[()] for name, stored in file[str(number)].items()}


def write_bands(folder: Path, bands: Iterable[Band]) -> None:
    def arrays(band: Band) -> dict[str, Any]:
        cells = {name: getattr(band.cells, name) for name in ("data", "indices", "indptr")}
        plain = json.dumps({name: getattr(band, name) for name in _PLAIN})
        return {**cells, "weights": band.weights, "covered": band.covered, "plain": plain}

    write_groups(folder / BANDS, map(arrays, bands))


def read_bands(folder: Path) -> Iterator[Band]:
    for group in read_groups(folder / BANDS):
        shape = len(group["weights"]), len(group["indptr"]) - 1
        cells = sparse.csc_array((group["data"], group["indices"], group["indptr"]), shape=shape)
        yield Band(
            cells=cells, weights=group["weights"], covered=group["covered"], **json.loads(group["plain"])
        )
