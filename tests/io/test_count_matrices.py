import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from anndata import AnnData
from scipy import sparse

from demarcate.errors import InputError
from demarcate.io.counts.read import read_counts
from demarcate.io.counts.tenx_h5 import write_10x_h5

TABLE = pd.DataFrame(
    [[0, 3, 1], [2, 0, 0], [0, 0, 7], [5, 1, 0]],
    index=["AAACCTGAGACCACGA-1", "AAACCTGAGTCGAGTG-1", "CCACCTGAGTCGAGTG-1", "GGACCTGAGTCGAGTG-1"],
    columns=["CD4", "NA", "HLA-A, B"],
)


def assert_is_table(path):
    pd.testing.assert_frame_equal(read_counts(path).to_df(), TABLE, check_dtype=False)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.csv", {}),
        ("a.tsv.gz", {"sep": "\t"}),
        ("a.txt", {"sep": "\t", "index_label": False}),
        ("a.txt", {"sep": " ", "index_label": False, "quoting": 2}),
        ("a.csv", {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"}),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, name, options, transposed):
    table = (TABLE.T if transposed else TABLE).astype(float)
    table.to_csv(tmp_path / name, **options)
    assert_is_table(tmp_path / name)


def test_an_excel_sheet_is_a_table_too(tmp_path):
    TABLE.T.to_excel(tmp_path / "a.xlsx")
    assert_is_table(tmp_path / "a.xlsx")


def test_a_table_of_tens_of_thousands_of_columns_reads(tmp_path):
    header = "\t".join(f"AAACCTGAGACCACGA-{number}" for number in range(20_000))
    (tmp_path / "a.tsv").write_text(f"{header}\nCD4" + "\t1" * 20_000 + "\nCD8" + "\t0" * 20_000)
    assert read_counts(tmp_path / "a.tsv").X.sum(axis=0).tolist() == [[20_000, 0]]


def test_an_unclear_orientation_is_asked_for_and_can_be_settled(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(",p,q,r\nu,1,2,3\nv,4,5,6\n")
    with pytest.raises(InputError, match="`cell` or `gene`"):
        read_counts(path)
    assert read_counts(path, cell_ids=["q"]).shape == (3, 2)
    path.write_text("cell,p,q,r\nu,1,2,3\nv,4,5,6\n")
    assert read_counts(path).shape == (2, 3)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("v,4,x", "line 3: q is 'x'"),
        ("v,4", "line 3: the row has 2"),
        ("u,4,5", "u occurs twice"),
        ("v,NA,5", "missing"),
        (",4,5", "does not name every row"),
        ("Total,1,2", "holds sums"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "a.csv").write_text(f"cell,p,q\nu,1,2\n{row}\n")
    with pytest.raises(InputError, match=message):
        read_counts(tmp_path / "a.csv")


def test_an_mtx_folder_with_geos_prefixes_reads(tmp_path):
    with gzip.open(tmp_path / "GSM1_matrix.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, sparse.coo_matrix(TABLE.T))
    (tmp_path / "GSM1_genes.tsv").write_text("".join(f"id{name}\t{name}\n" for name in TABLE.columns))
    (tmp_path / "GSM1_barcodes.tsv").write_text("\n".join(TABLE.index))
    assert_is_table(tmp_path)
    (tmp_path / "GSM1_barcodes.tsv").write_text("\n".join(TABLE.index[1:]))
    with pytest.raises(InputError, match="3 barcodes"):
        read_counts(tmp_path)


def test_cell_ranger_2_and_3_files_read(tmp_path):
    write_10x_h5(AnnData(TABLE), tmp_path / "a.h5")
    assert_is_table(tmp_path / "a.h5")
    with h5py.File(tmp_path / "a.h5", "a") as file:
        file.move("matrix/features/name", "matrix/gene_names")
        file.move("matrix/features/id", "matrix/genes")
        del file["matrix/features"]
        file.move("matrix", "GRCh38")
    assert_is_table(tmp_path / "a.h5")


@pytest.mark.parametrize(
    ("part", "value", "message"), [("indices", 99, "cannot be read"), ("shape", 2e9, "the limit")]
)
def test_a_corrupt_or_oversized_h5_is_refused(tmp_path, part, value, message):
    write_10x_h5(AnnData(TABLE), tmp_path / "a.h5")
    with h5py.File(tmp_path / "a.h5", "a") as file:
        file["matrix"][part][0] = value
    with pytest.raises(InputError, match=message):
        read_counts(tmp_path / "a.h5")


@pytest.mark.parametrize("name", ["a.h5", "a.h5ad", "a.rds", "matrix.mtx"])
def test_a_file_of_another_kind_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x00\x01 not this")
    with pytest.raises(InputError, match=name):
        read_counts(tmp_path / name)


def test_real_matrices_read_as_scanpy_reads_them(data):
    import scanpy

    h5, mtx = data / "multiome/formats/tenx_arc_peaks.h5", data / "multiome/formats/tenx_mtx_antibody"
    for path, theirs in (
        (h5, scanpy.read_10x_h5(h5, gex_only=False)),
        (mtx, scanpy.read_10x_mtx(mtx, gex_only=False)),
    ):
        ours = read_counts(path)
        np.testing.assert_array_equal(ours.X.toarray(), theirs.X.toarray())
        assert list(ours.var["feature_types"].items()) == list(theirs.var["feature_types"].items())
