import h5py
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import demarcate
from demarcate.analysis.domains.result import DomainResult
from demarcate.analysis.domains.scores import score_mapping
from demarcate.errors import InputConcern, InputError


@pytest.fixture(scope="module")
def references(stripes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("references")
    for name, states in (("genes", None), ("types", "type")):
        demarcate.mender(
            stripes(), n_domains=2, states=states, annotation="layer", save_reference=folder / name
        )
    return folder


def accuracy(cells):
    return np.mean(np.asarray(cells.obs["mender_label"]) == np.asarray(cells.obs["layer"]))


def test_a_new_slice_with_a_batch_effect_and_other_gene_order_is_labelled(stripes, references):
    cells = stripes(1, borders=(0.2, 0.5), gene_bias=0.5)[:, ::-1].copy()
    demarcate.mender_map(cells, references / "genes")
    assert accuracy(cells) > 0.95
    wrong = np.asarray(cells.obs["mender_label"]) != np.asarray(cells.obs["layer"])
    assert cells.obs["mender_score"][wrong].mean() < cells.obs["mender_score"][~wrong].mean() - 0.1


def test_a_slice_of_one_layer_is_not_spread_over_all_labels(stripes, references):
    cells = stripes(2, borders=(0, 1))
    demarcate.mender_map(cells, references / "genes")
    assert accuracy(cells) > 0.98


def test_a_few_missing_genes_are_a_concern_and_most_a_refusal(stripes, references):
    cells = stripes(1)[:, 6:].copy()
    with pytest.warns(InputConcern, match="lacks 6 of the reference's 40 genes"):
        demarcate.mender_map(cells, references / "genes")
    assert accuracy(cells) > 0.95
    with pytest.raises(InputError, match="same panel"):
        demarcate.mender_map(cells[:, :10].copy(), references / "genes")


def test_logarithms_are_not_mapped_onto_counts(stripes, references):
    cells = stripes(1)
    cells.X = cells.X.log1p()
    with pytest.raises(InputError, match="built from counts and X holds logarithms"):
        demarcate.mender_map(cells, references / "genes")


def test_given_types_are_matched_by_name(stripes, references):
    cells = stripes(1)
    cells.obs["kind"] = cells.obs.pop("type").cat.rename_categories({"e": "A new type"})
    with pytest.warns(InputConcern, match="A new type"):
        demarcate.mender_map(cells, references / "types", states="kind")
    assert accuracy(cells) > 0.95


def test_given_types_are_matched_in_any_letter_case(stripes, references):
    cells, shouted = stripes(1), stripes(1)
    shouted.obs["type"] = shouted.obs["type"].cat.rename_categories(str.upper)
    for one in (cells, shouted):
        demarcate.mender_map(one, references / "types")
    assert shouted.obs["mender_score"].equals(cells.obs["mender_score"])


def test_other_files_and_later_versions_are_refused(stripes, references, tmp_path):
    path = tmp_path / "reference.h5"
    path.write_bytes((references / "types").read_bytes())
    with h5py.File(path, "r+") as file:
        file.attrs["version"] = 2
    with pytest.raises(InputError, match="format version 2"):
        demarcate.mender_map(stripes(), path)
    path.write_text("text")
    with pytest.raises(InputError, match="cannot be read as a MENDER reference"):
        demarcate.mender_map(stripes(), path)


def test_cells_that_were_left_out_do_not_spoil_the_mean_score():
    obs = pd.DataFrame({"label": pd.Categorical(["a", "b", None]), "score": [1, 0.5, np.nan]}, list("xyz"))
    metrics = score_mapping(DomainResult(AnnData(obs=obs, obsm={"spatial": np.eye(3, 2)}), "label"), None)
    assert metrics[["metric", "value", "n"]].to_numpy().tolist() == [["mean_score", 0.75, 2]]
