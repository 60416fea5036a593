"""Reading and writing that several converters share."""

import gzip
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from benchmarks.bench import peer_bin

Origins = Mapping[str, Path]
"""The fetched folder of each entry of a catalogue."""


def counts(values: Any, cells: Any, features: Any) -> AnnData:
    obs, var = (pd.DataFrame(index=pd.Index(np.asarray(names).astype(str))) for names in (cells, features))
    return AnnData(sparse.csr_matrix(values, dtype=np.int32), obs, var)


@contextmanager
def _exported(path: Path, expression: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_name("export.R")
        subprocess.check_call([peer_bin("r") / "Rscript", "--vanilla", script, path, expression], cwd=folder)
        yield Path(folder)


def table_from_r(path: Path, expression: str) -> pd.DataFrame:
    with _exported(path, expression) as folder:
        return pd.read_csv(folder / "table.csv", index_col=0)


def counts_from_r(path: Path, expression: str = "object") -> AnnData:
    """From a dense or sparse matrix of features by cells."""
    with _exported(path, expression) as folder:
        rows, columns, values = np.fromfile(folder / "triples").astype(np.int32).reshape(3, -1)
        features, cells = ((folder / name).read_text().splitlines() for name in ("rows", "columns"))
    return counts(sparse.coo_matrix((values, (columns, rows)), (len(cells), len(features))), cells, features)


def new(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def copy(source: Path, target: Path) -> None:
    """Compressed, if only the target's name ends in .gz."""
    if target.suffix == ".gz" != source.suffix:
        new(target).write_bytes(gzip.compress(source.read_bytes(), compresslevel=6))
    else:
        shutil.copyfile(source, new(target))


def write_text(table: pd.DataFrame, path: Path, **options: Any) -> None:
    table.to_csv(new(path), sep="," if ".csv" in path.suffixes else "\t", **{"index": False, **options})


def write_labels(path: Path, barcodes: Any, **columns: Any) -> None:
    table = pd.DataFrame({name: list(values) for name, values in {"barcode": barcodes, **columns}.items()})
    write_text(table, path, na_rep="NA")


def write_10x(path: Path, cells: AnnData, names: Any, kinds: Any) -> None:
    """In the layout of Cell Ranger 3, with `var_names` as the features' ids."""
    matrix = cells.X.sorted_indices()
    numbers = {
        "data": matrix.data,
        "indices": matrix.indices.astype(np.int64),
        "indptr": matrix.indptr.astype(np.int64),
        "shape": np.int32(matrix.shape[::-1]),
    }
    texts = {
        "barcodes": cells.obs_names,
        "features/_all_tag_keys": ["genome"],
        "features/id": cells.var_names,
        "features/name": names,
        "features/feature_type": kinds,
        "features/genome": ["GRCh38"] * cells.n_vars,
    }
    with h5py.File(new(path), "w") as file:
        for name, values in (numbers | {key: np.array(list(one), "S") for key, one in texts.items()}).items():
            file.create_dataset(f"matrix/{name}", data=values, compression="gzip")
