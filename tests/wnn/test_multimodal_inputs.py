from pathlib import Path

import numpy as np
import pytest
from mudata import MuData

from demarcate.errors import InputConcern, InputError
from demarcate.io.counts.tenx_h5 import write_10x_h5
from demarcate.io.multimodal.cells import load_cells, measured, write_cells
from demarcate.io.multimodal.read import read_cells
from demarcate.io.multimodal.recognise import modalities_in, table_samples
from demarcate.io.multimodal.stack import stack_cells
from demarcate.io.sample import Sample


@pytest.fixture
def parts(blood):
    return blood[:20, :400].copy(), blood[:20, 400:].copy()


def test_tables_join_by_barcode_in_any_order_orientation_and_spelling(parts, tmp_path):
    rna, protein = (part.to_df() for part in parts)
    rna.T.to_csv(tmp_path / "rna.csv")
    other = protein[:0:-1].rename(index=lambda barcode: barcode.removesuffix("-1"))
    other.loc["TTTTTTTTTTTTTTTT"] = 1
    other.to_csv(tmp_path / "adt.csv")
    with pytest.warns(InputConcern, match="1 barcodes of adt.csv"):
        cells = read_cells(
            Sample(sample="a", modalities={"adt": tmp_path / "adt.csv", "rna": tmp_path / "rna.csv"})
        )
    assert list(cells.modalities) == ["rna", "adt"]
    assert measured(cells.modalities["adt"]).tolist() == [False] + [True] * 19
    np.testing.assert_array_equal(cells.modalities["adt"].X[1:].toarray(), protein[1:])


def test_files_of_other_cells_are_refused(blood, tmp_path):
    write_10x_h5(blood[:20, :400].copy(), tmp_path / "rna.h5")
    write_10x_h5(blood[20:40, 400:].copy(), tmp_path / "adt.h5")
    with pytest.raises(InputError, match="shares no barcode"):
        read_cells(Sample(sample="a", path=tmp_path / "rna.h5", modalities={"adt": tmp_path / "adt.h5"}))


def test_a_column_of_labels_is_out_of_sight_wherever_mudata_copied_it(parts, tmp_path):
    data = MuData({"rna": parts[0], "adt": parts[1]})
    data.pull_obs(["label"], prefix_unique=True)
    data.obs["rna:label"] = parts[0].obs["label"]
    data.write_h5mu(tmp_path / "a.h5mu")
    cells = read_cells(Sample(sample="a", path=tmp_path / "a.h5mu", labels={"column": "label"}).blinded())
    for obs in (cells.obs, *(part.obs for part in cells.modalities.values())):
        assert not obs.columns.str.contains("label").any()


def test_samples_stack_on_shared_features_and_may_lack_a_modality(blood, tmp_path):
    write_10x_h5(blood[:20].copy(), tmp_path / "a.h5")
    write_10x_h5(blood[:30, np.arange(399, 9, -1)].copy(), tmp_path / "b.h5")
    with pytest.warns(InputConcern, match="the 390 that all samples have"):
        cells = stack_cells([read_cells(Sample(sample=name, path=tmp_path / f"{name}.h5")) for name in "ab"])
    assert cells.obs.index.is_unique
    np.testing.assert_array_equal(cells.modalities["rna"].X[20:].toarray(), blood.X[:30, 10:400].toarray())
    assert measured(cells.modalities["prot"]).tolist() == [True] * 20 + [False] * 30
    assert [modalities_in(tmp_path / f"{name}.h5") for name in "ab"] == [["rna", "prot"], ["rna"]]


def test_geos_tables_pair_up_by_name():
    rna, protein = Path("GSM3681518_MNC_RNA_counts.tsv.gz"), Path("GSM3681519_MNC_ADT_counts.tsv.gz")
    rows = table_samples([rna, protein, Path("GSM1_other_RNA.tsv"), Path("labels.tsv")])
    assert rows == [{"sample": "MNC", "path_rna": rna, "path_protein": protein}]


def test_an_early_h5mu_holds_what_its_10x_twin_holds(data):
    folder = data / "multiome/formats"
    old, twin = (
        read_cells(Sample(sample="a", path=folder / n))
        for n in ("multiome_old_mudata.h5mu", "tenx_arc_peaks.h5")
    )
    for name in ("rna", "atac"):
        assert (old.modalities[name].X != twin.modalities[name].X).nnz == 0


def test_a_column_that_only_some_cells_have_can_be_written(parts, tmp_path):
    rna = parts[0][5:].copy()
    rna.obs["doublet"] = False
    MuData({"rna": rna, "adt": parts[1]}).write_h5mu(tmp_path / "a.h5mu")
    write_cells(read_cells(Sample(sample="a", path=tmp_path / "a.h5mu")).to_mudata(), tmp_path / "b.h5mu", {})
    assert load_cells(tmp_path / "b.h5mu").obs["doublet"].isna().sum() == 5
