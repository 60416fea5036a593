"""What the converters of the benchmark's data compute, on inputs that are worked by hand."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from benchmarks.bench import COLUMNS, Bench
from benchmarks.data import formats
from benchmarks.data.cells import typed_cells
from benchmarks.data.hic import lifted
from benchmarks.data.slides import blocks
from benchmarks.data.visium import spots_at
from benchmarks.summary import write_summary

CHAIN = """chain 9 chr19 1000 + 100 135 chr19 2000 + 500 532 1
10\t5\t2
20

chain 5 chr19 1000 + 200 210 chr19 2000 - 0 10 2
10

chain 3 chr19 1000 + 300 310 chr7 2000 + 0 10 3
10
"""


def test_positions_are_lifted_over_gaps_and_inversions_but_not_to_another_chromosome():
    expected = {
        99: -1,
        100: 500,
        109: 509,
        110: -1,
        115: 512,
        134: 531,
        135: -1,
        200: 1999,
        209: 1990,
        305: -1,
    }
    assert lifted(np.array(list(expected)), CHAIN, "chr19").tolist() == list(expected.values())


def test_a_block_of_a_map_is_described_over_its_tissue(tmp_path):
    pixels = np.zeros((25, 65, 3), np.uint8)
    pixels[:, :, 2] = 255
    pixels[:10, :10, 2] = 0
    pixels[:5, 10:20] = 255, 255, 0  # no tissue, so these probabilities do not count
    pixels[5:10, 10:15, 1] = 255
    Image.fromarray(pixels).save(tmp_path / "map.png")
    found = blocks(tmp_path / "map.png")
    assert found["coords"][[0, -1]].tolist() == [[10, 0], [50, 10]] and len(found["coords"]) == 11
    assert found["features"][:2].tolist() == [[0.5, 0.5, 0, 0.5, 0, 0, 0.5, 0], [1, 0, 0, 0, 0, 0, 0, 0]]
    Image.fromarray(pixels[:10]).save(tmp_path / "map.png")
    assert blocks(tmp_path / "map.png") == {}


def test_spots_get_their_barcodes_by_their_pixels_or_not_at_all():
    positions = pd.DataFrame({"pixel_row": [0, 0, 100], "pixel_col": [0, 100, 0]}, list("abc"))
    assert spots_at(positions, np.array([[1, 101], [100, 0]])).index.tolist() == ["c", "b"]
    for xy in ([[50, 0]], [[0, 0], [1, 0]]):
        with pytest.raises(ValueError, match="one to one"):
            spots_at(positions, np.array(xy))


def test_images_of_typed_cells_are_stacked_in_the_order_of_their_list(tmp_path):
    files = {"ImageNameList": "p2\np10\n", "p2_Coordinates": "1\t2\n3\t4\n", "p10_Coordinates": "5\t6\n"}
    for name, text in (files | {"p2_CellTypeLabel": "B cell\nNA\n", "p10_CellTypeLabel": "T\n"}).items():
        (tmp_path / f"{name}.txt").write_text(text)
    expected = [[1, 2, "p2", "B cell"], [3, 4, "p2", "NA"], [5, 6, "p10", "T"]]
    assert typed_cells(tmp_path).to_numpy().tolist() == expected


def test_a_written_10x_file_is_read_as_cells_by_features(tmp_path):
    cells = formats.counts([[0, 1, 2], [3, 0, 4]], ["a-1", "b-1"], ["E1", "E2", "E3"])
    formats.write_10x(tmp_path / "m.h5", cells[:, ["E3", "E1"]], ["C", "A"], ["Gene Expression"] * 2)
    found = pytest.importorskip("scanpy").read_10x_h5(tmp_path / "m.h5")
    assert found.to_df().to_dict("index") == {"a-1": {"C": 2, "A": 0}, "b-1": {"C": 4, "A": 3}}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_tables_and_every_kind_of_matrix_come_out_of_r_files(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "peer_bin", lambda _: Path(shutil.which("Rscript")).parent)
    program = """
        dense <- matrix(c(0, 1, 2, 0, 0, 0), 2, dimnames = list(c("g", "h"), c("a", "b", "c")))
        slots <- function(...) {
          asS4(structure(list(), i = 1:0, x = c(1, 2), Dim = dim(dense), Dimnames = dimnames(dense), ...))
        }
        kinds <- list(dense = dense, triples = slots(j = 0:1))
        table <- data.frame(kind = factor(c("y", "x")), row.names = c("a", "b"))
        save(kinds, table, file = "all.rda")
        saveRDS(slots(p = c(0, 1, 2, 2)), "one.rds")
    """
    (tmp_path / "write.R").write_text(program)
    subprocess.check_call(["Rscript", "write.R"], cwd=tmp_path)
    found = [formats.counts_from_r(tmp_path / "all.rda", f"kinds${kind}") for kind in ("dense", "triples")]
    for cells in (*found, formats.counts_from_r(tmp_path / "one.rds")):
        assert cells.to_df().to_dict() == {"g": {"a": 0, "b": 2, "c": 0}, "h": {"a": 1, "b": 0, "c": 0}}
    assert formats.table_from_r(tmp_path / "all.rda", "table")["kind"].to_dict() == {"a": "y", "b": "x"}


def test_a_figure_that_is_not_covered_says_so_in_the_summary(tmp_path):
    bench = Bench("stconvm", tmp_path)
    bench.record("public", "demarcate", "ARI", 0.5)
    bench.not_covered("private", "demarcate", "log_likelihood", "no origin")
    (tmp_path / "stconvm").mkdir()
    pd.DataFrame(bench.rows, columns=COLUMNS).to_csv(tmp_path / "stconvm/accuracy.tsv", sep="\t", index=False)
    write_summary(tmp_path)
    row = pd.read_csv(tmp_path / "summary.tsv", sep="\t", index_col="dataset").loc["private"]
    assert np.isnan(row["value"]) and row["note"] == "not covered: no origin"
