import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demarcate.errors import InputError
from demarcate.io.tables import numbers, read_table, write_table

ROWS = [["sample", "path"], ["001", "my data/a.h5ad"], ["NO", "é.h5ad"], ["1.10", "c.h5ad"]]


def text(separator, rows=ROWS, end="\n"):
    return "".join(separator.join(row) + end for row in rows)


SAVED = {
    "tab": text("\t"),
    "comma": text(","),
    "semicolon": text(";"),
    "windows": "\ufeff" + text(",", end="\r\n"),
    "quoted": text(",", [[f'"{cell}"' for cell in row] for row in ROWS]),
    "spaced": text(" , "),
    "title": "My samples, March\n\n" + text("\t"),
    "title with commas": "My samples, March\n\n" + text(","),
    "padded title": "Sample;\n;\n" + text(";"),
    "blank rows": text(",", end="\n,\n\n"),
    "empty last column": text(",", end=",\n"),
    "repeated header": text(",", [*ROWS[:2], ROWS[0], *ROWS[2:]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    (tmp_path / "t.csv").write_bytes(SAVED[form].encode())
    table = read_table(tmp_path / "t.csv", expect=("sample", "path"))
    assert [list(table.columns), *table.to_numpy().tolist()] == ROWS


def test_excel_and_gzip_read_like_text(tmp_path):
    pd.DataFrame([["Title", None], *ROWS]).to_excel(tmp_path / "t.xlsx", header=False, index=False)
    (tmp_path / "t.tsv.gz").write_bytes(gzip.compress(text("\t").encode()))
    for name in ("t.xlsx", "t.tsv.gz"):
        assert read_table(tmp_path / name).to_numpy().tolist() == ROWS[1:]


def test_rows_keep_their_line_numbers(tmp_path):
    (tmp_path / "t.csv").write_text("Title\na,b\n1,2\n\n3,4\n")
    assert list(read_table(tmp_path / "t.csv").index) == [3, 5]


def test_a_header_without_a_name_for_the_row_names_is_aligned(tmp_path):
    (tmp_path / "t.tsv").write_text("x\ty\nr1\t1\t2\nr2\t3\t4\n")
    assert read_table(tmp_path / "t.tsv")["y"].tolist() == ["2", "4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), ("a,b\né,1".encode("latin-1"), "UTF-8"), (b"a,a\n1,2", "repeats a")],
)
def test_an_unreadable_table_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"t\.csv.*{cause}"):
        read_table(tmp_path / "t.csv")


def test_decimal_commas_are_read_and_ambiguous_ones_refused(tmp_path):
    assert numbers(pd.Series(["0,25", "3", "NA"]), tmp_path).fillna(-1).tolist() == [0.25, 3, -1]
    with pytest.raises(InputError, match="decimals or thousands"):
        numbers(pd.Series(["1,234", "12"], name="time"), tmp_path)


def test_text_that_a_spreadsheet_would_run_is_written_as_text(tmp_path):
    write_table(
        pd.DataFrame({"label": ["=1+1", "-0.04", "+cmd|x"], "value": [-1.5, 2, 3]}), tmp_path / "t.tsv"
    )
    assert (tmp_path / "t.tsv").read_text() == "label\tvalue\n'=1+1\t-1.5\n-0.04\t2\n'+cmd|x\t3\n"


@given(st.lists(st.text('ab01=@+-(é,;" ', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=8))
def test_written_labels_read_back_unchanged(tmp_path_factory, labels):
    path = tmp_path_factory.mktemp("table") / "t.tsv"
    write_table(pd.DataFrame({"id": range(len(labels)), "label": labels}), path)
    assert read_table(path, expect=("id", "label"))["label"].tolist() == labels
