"""One count matrix, whatever its format."""

from collections.abc import Collection
from pathlib import Path

from anndata import AnnData

from demarcate.errors import InputError
from demarcate.io.counts.files import is_mtx, matrix_in
from demarcate.io.counts.scverse import read_h5ad
from demarcate.io.counts.table import read_count_table
from demarcate.io.counts.tenx_h5 import read_10x_h5
from demarcate.io.counts.tenx_mtx import read_10x_mtx

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm")


def is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(TABLE_SUFFIXES)


def read_counts(path: Path, *, cell_ids: Collection[str] = ()) -> AnnData:
    """A 10x h5, an mtx file or folder, an h5ad or a table. `cell_ids` help to orient a table."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        path = matrix_in(path)
    if is_mtx(path):
        return read_10x_mtx(path)
    if path.suffix.lower() == ".h5ad":
        return read_h5ad(path)
    if path.suffix.lower() in (".h5", ".hdf5"):
        return read_10x_h5(path)
    if is_table(path):
        return read_count_table(path, cell_ids=cell_ids)
    raise InputError(f"{path} is not a count matrix that we read. Give a 10x .h5, .mtx, .h5ad or a table.")
