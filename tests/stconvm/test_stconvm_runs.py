import json
import shutil

import anndata
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import demarcate
from demarcate.core.expression import log_normalise
from demarcate.errors import InputConcern, InputError
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_labelled, read_spatial
from demarcate.io.spatial.stack import stack_samples
from demarcate.methods.stconvm.graphs import nearest_graph, neighbour_average
from demarcate.methods.stconvm.preprocess import expression_features
from demarcate.methods.stconvm.settings import StconvmSettings
from demarcate.simulate.visium import write_visium

QUICK = {"n_domains": 5, "epochs": 30, "dec_epochs": 5}


def read(folder, name="s"):
    return read_spatial(Sample(sample=name, path=folder))


def score(adata, truth, **parameters):
    demarcate.stconvm(adata, **{**QUICK, **parameters})
    return adjusted_rand_score(truth, adata.obs["stconvm"])


@pytest.fixture(scope="module")
def section(tmp_path_factory):
    folder = tmp_path_factory.mktemp("section")
    return folder, write_visium(folder, n_spots=900, fold=1.7)


def test_the_workflow_equals_python_and_beats_the_baseline(section, run_config):
    folder, truth = section
    samples = [{"sample": "s", "path": folder, "labels": folder / "labels.tsv"}]
    analyses = {
        "stconvm": {**QUICK, "umap": False, "genes": "gene7"},
        "leiden": {"n_domains": 5, "umap": False},
    }
    results = run_config({"datasets": {"d": {"samples": samples, "analyses": analyses}}}) / "d"
    adata, result = read(folder), anndata.read_h5ad(results / "stconvm/result.h5ad")
    ours = score(adata, truth, genes="gene7")
    baseline = pd.read_csv(results / "leiden/domains.tsv", sep="\t")["domain"]
    assert ours > 0.9 and 0.1 < adjusted_rand_score(truth, baseline) < ours and baseline.nunique() == 5
    assert result.obs["domain"].tolist() == adata.obs["stconvm"].tolist()
    np.testing.assert_array_equal(result.obsm["X_stconvm"], adata.obsm["X_stconvm"])
    assert (result.layers["denoised"] != adata.layers["denoised"]).nnz == 0
    assert "resnet18" in json.loads((results / "stconvm/summary.json").read_text())["methods"]


def test_a_boundary_that_only_the_image_shows_is_found(tmp_path):
    truth = write_visium(tmp_path, n_spots=900, fold=1.7, image_only_boundary=True)
    adata = read(tmp_path)
    assert score(adata, truth) > score(adata, truth, use_image=False) + 0.05


def test_a_useless_image_does_no_harm_and_a_blank_or_missing_one_is_told(section, tmp_path):
    folder, truth = shutil.copytree(section[0], tmp_path / "copy"), section[1]
    hires = folder / "spatial/tissue_hires_image.png"
    without = score(read(folder), truth, use_image=False)
    drift = np.linspace(0, 100, 1600)[:, None, None] + np.random.default_rng(0).integers(
        150, size=(1600, 1600, 3)
    )
    Image.fromarray(drift.astype(np.uint8)).save(hires, compress_level=0)
    assert score(read(folder), truth) > without - 0.02
    Image.new("RGB", (1600, 1600), "pink").save(hires)
    with pytest.warns(InputConcern, match="blank"):
        assert score(read(folder), truth) == without
    for image in folder.glob("spatial/*.png"):
        image.unlink()
    with pytest.warns(InputConcern, match="without histology"):
        assert score(read(folder), truth) == without


def test_sections_with_a_batch_effect_share_their_domains(tmp_path):
    truths = [write_visium(tmp_path / n, n_spots=600, fold=2, seed=ord(n), image=False) for n in "ab"]
    first, second = (read(tmp_path / name, name) for name in "ab")
    second.X = second.X @ sparse.diags(np.random.default_rng(0).choice([1, 3], second.n_vars), dtype="f4")
    adata, truth = stack_samples([first, second]), pd.concat(truths)
    assert score(adata, truth, use_image=False) > 0.85
    assert score(adata, truth, use_image=False, batch_correction="never") < 0.8
    demarcate.stconvm(adata, **QUICK, use_image=False, joint=False)
    demarcate.stconvm(second, **QUICK, use_image=False)
    assert adata.obs["stconvm"].tolist()[600:] == second.obs["stconvm"].tolist()


def test_denoising_predicts_held_out_counts_better_than_raw_values_and_neighbours(section):
    adata = read(section[0])
    held_out = adata.X.copy()
    adata.X.data = np.random.default_rng(0).binomial(held_out.data.astype(int), 0.5).astype(np.float32)
    held_out.data -= adata.X.data
    demarcate.stconvm(adata, **QUICK, use_image=False)
    raw, target = log_normalise(adata.X).toarray(), log_normalise(held_out).toarray()
    averaged = neighbour_average(nearest_graph(adata.obsm["spatial"], np.zeros(900, int)), raw)
    ours, *others = (((p - target) ** 2).mean() for p in (adata.layers["denoised"].toarray(), averaged, raw))
    assert ours < 0.95 * min(others)


def test_normalised_data_is_not_normalised_again(section):
    adata = read(section[0])
    settings = StconvmSettings(remove_depth=False)
    from_counts = expression_features(adata, settings, 0)
    adata.X = log_normalise(adata.X)
    np.testing.assert_allclose(expression_features(adata, settings, 0), from_counts, atol=1e-4)


@pytest.mark.parametrize(
    "parameters",
    [
        {"preset": "paper", "epochs": 60, "learning_rate": 0.01, "n_pcs": 20},
        {"n_domains": None, "use_image": False},
        {"n_domains": None, "resolution": 0.2, "use_image": False},
        {"network": False, "radius": 0, "use_image": False},
    ],
    ids=str,
)
def test_other_routes_find_the_planted_domains(section, parameters):
    assert score(read(section[0]), section[1], **parameters) > 0.75


@pytest.mark.parametrize("n_spots", [10, 37])
def test_a_tiny_plain_anndata_in_three_dimensions_gets_its_domains(n_spots):
    rng = np.random.default_rng(0)
    adata = anndata.AnnData(
        rng.poisson(2, (n_spots, 8)), obsm={"spatial": rng.integers(99, size=(n_spots, 3))}
    )
    adata.X[0] = 0
    demarcate.stconvm(adata, n_domains=3, epochs=3, use_image=False)
    assert adata.obs["stconvm"].nunique() == 3 and np.isfinite(adata.layers["denoised"].data).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"genes": ["Gene7x"]}, "Did you mean Gene7"),
        ({"n_domain": 3}, "Did you mean n_domains"),
        ({"n_neighbours": 0, "radius": 0}, "leaves no graph"),
        ({"features": "X_pca"}, "which the input lacks"),
    ],
)
def test_mistakes_are_named(section, parameters, message):
    with pytest.raises(InputError, match=message):
        demarcate.stconvm(read(section[0]), **parameters)


@pytest.mark.slow
def test_the_layers_of_151673_are_found(data):
    folder = data / "visium/dlpfc/151673"
    adata, truth = read_labelled(Sample(sample="s", path=folder, labels={"path": folder / "labels.tsv"}))
    demarcate.stconvm(adata, n_domains=7)
    assert adjusted_rand_score(truth.dropna(), adata.obs["stconvm"][truth.notna().to_numpy()]) > 0.6


@pytest.mark.slow
def test_a_full_resolution_image_tells_of_the_genes_under_it(data):
    from demarcate.methods.stconvm.histology import expression_and_image

    folder = data / "visium/her2st/C2"
    files = {"path": "C2.tsv.gz", "positions": "C2_selection.tsv", "image": "5714_HE_BT_C2.jpg"}
    adata = read_spatial(Sample(sample="C2", **{key: folder / name for key, name in files.items()}))
    genes, crops = expression_and_image(adata, StconvmSettings(), 0).values()

    def explained(features):
        """The leave-one-out R² of the first expression component."""
        design = np.column_stack([np.ones(len(features)), features])
        hat = design @ np.linalg.pinv(design)
        return 1 - np.mean(((genes[:, 0] - hat @ genes[:, 0]) / (1 - np.diag(hat))) ** 2) / genes[:, 0].var()

    assert explained(crops) > 0.25
    assert explained(np.random.default_rng(0).permutation(crops)) < 0.05
