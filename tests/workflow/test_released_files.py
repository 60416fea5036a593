"""Files that version 0.1.0 wrote open whole, and give the results that it gave."""

import json
import os
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

import demarcate
from demarcate.methods.wnn.reference import Reference


@pytest.fixture(scope="module")
def released():
    if "DEMARCATE_RELEASED" not in os.environ:
        pytest.skip("needs files that a release wrote: set DEMARCATE_RELEASED")
    return Path(os.environ["DEMARCATE_RELEASED"]).resolve() / "format_1"


def expected(released, name):
    return pd.read_csv(released / f"{name}_expected.tsv", sep="\t", index_col=0)


@pytest.mark.parametrize(("method", "column"), [("wnn", "label"), ("mender", "mender_label")])
def test_a_reference_gives_its_labels(released, method, column):
    cells, labels = anndata.read_h5ad(released / f"{method}_query.h5ad"), expected(released, method)[column]
    getattr(demarcate, f"{method}_map")(cells, released / f"{method}_reference.h5")
    assert (cells.obs.loc[labels.index, column].astype(str) == labels).mean() >= 0.95


def test_a_wnn_reference_keeps_every_array_when_it_is_saved_again(released, tmp_path):
    Reference.load(released / "wnn_reference.h5").save(tmp_path / "again.h5")
    with h5py.File(released / "wnn_reference.h5") as old, h5py.File(tmp_path / "again.h5") as new:
        names = []
        old.visit(names.append)
        for name in (name for name in names if isinstance(old[name], h5py.Dataset)):
            np.testing.assert_array_equal(new[name][()], old[name][()], err_msg=name)


def test_a_model_gives_its_risks(released):
    found = demarcate.hgsurvnet_predict(
        released / "features", released / "model.safetensors", released / "patients.tsv"
    )
    risks = expected(released, "risk")
    pd.testing.assert_series_equal(found["risk"], risks["risk"], rtol=0, atol=1e-4, check_index_type=False)
    assert found["group"].tolist() == risks["group"].tolist()


def test_a_slides_features_are_read_whole(released):
    bag = demarcate.read(released / "slide_features.h5")
    with h5py.File(released / "slide_features.h5") as file:
        for name in ("features", "coords", "rings", "tissue"):
            np.testing.assert_array_equal(getattr(bag, name), file[name], err_msg=name)
        assert bag.thumbnail == file["thumbnail"][()].tobytes()
        assert (bag.encoder, bag.mpp) == (file["features"].attrs["encoder"], file["coords"].attrs["mpp"])


@pytest.mark.slow
def test_the_workflow_takes_the_references_and_the_model(released, run_config):
    datasets = {
        method: {
            "samples": [{"sample": "query", "path": released / f"{method}_query.h5ad"}],
            "analyses": {f"{method}_map": {"reference": released / f"{method}_reference.h5"}},
        }
        for method in ("wnn", "mender")
    }
    datasets["slides"] = {
        "slides": released / "features",
        "clinical": released / "patients.tsv",
        "analyses": {"hgsurvnet_predict": {"model": released / "model.safetensors"}},
    }
    results = run_config({"datasets": datasets})
    for method in ("wnn", "mender"):
        found = pd.read_csv(results / f"{method}/{method}_map/cells.tsv", sep="\t", index_col="id")["label"]
        labels = expected(released, method).iloc[:, 0]
        assert (found[labels.index] == labels).mean() >= 0.95
    risks = pd.read_csv(results / "slides/hgsurvnet_predict/risk.tsv", sep="\t")["risk"]
    np.testing.assert_allclose(risks, expected(released, "risk")["risk"], atol=1e-4)
    for summary in results.glob("*/*/summary.json"):
        assert "nan" not in json.loads(summary.read_text())["headline"].split()
