"""Matrix Market counts with their lists of features and barcodes, as Cell Ranger and GEO have them."""

import gzip
from pathlib import Path

import pandas as pd
import scipy.io
from anndata import AnnData

from demarcate.io.counts.files import mtx_files
from demarcate.io.counts.matrix import check_size, count_matrix, explaining_broken
from demarcate.io.tables import explaining_unreadable


def read_10x_mtx(path: Path) -> AnnData:
    """`path` is the folder or the .mtx file. All feature types are kept."""
    matrix_path, features_path, barcodes_path = mtx_files(path)
    features, barcodes = read_list(features_path), read_list(barcodes_path)[0]
    with explaining_broken(matrix_path, "a Matrix Market file"):
        n_rows, n_columns, n_entries, *_ = scipy.io.mminfo(matrix_path)
        cells_in_rows = (n_rows, n_columns) == (len(barcodes), len(features)) and n_rows != n_columns
        check_size(matrix_path, *((n_rows, n_columns) if cells_in_rows else (n_columns, n_rows)), n_entries)
        matrix = scipy.io.mmread(matrix_path)
    if ".bed" in features_path.suffixes:
        peaks = features[0] + ":" + features[1] + "-" + features[2]
        features = pd.DataFrame({0: peaks, 1: peaks, 2: "Peaks"})
    return count_matrix(
        matrix if cells_in_rows else matrix.T,
        matrix_path,
        barcodes=barcodes,
        names=features.get(1, features[0]),
        ids=features[0],
        feature_types=features.get(2),
    )


def read_list(path: Path) -> pd.DataFrame:
    with explaining_unreadable(path):
        content = path.read_bytes()
        # R's writers leave these lists uncompressed under a name that ends in .gz.
        text = (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).decode("utf-8-sig")
        rows = [line.split("\t")[:3] for line in text.splitlines() if line.strip()]
        if not rows:
            raise pd.errors.EmptyDataError
    return pd.DataFrame(rows, dtype=str).apply(lambda column: column.str.strip('"'))
