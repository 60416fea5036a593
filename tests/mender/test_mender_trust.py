"""What MENDER must not find, and the paths for large inputs."""

import anndata
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import demarcate
from demarcate.core import batch, expression, shifts
from demarcate.core.domains import number, partition, structure
from demarcate.errors import InputError
from demarcate.io.spatial.domain_files import note_fit
from demarcate.methods.mender import cluster, composition, discriminant, embed, preprocess, reference, rings
from demarcate.report.sections.structure import structure_note


def shuffled(cells, seed=0):
    cells.obsm["spatial"] = np.random.default_rng(seed).permutation(cells.obsm["spatial"])
    return cells


def headline(cells):
    cells.obs["confidence"], learned = cells.obs["mender_confidence"], cells.uns["mender"]
    note_fit(cells, "X_mender", True, record=learned["structure"], n_domains=learned.get("evidence"))
    return structure_note(cells)


def test_random_types_are_one_domain_in_19_of_20_tissues(stripes):
    cells, numbers = stripes(n_cells=600), []
    for seed in range(20):
        demarcate.mender(shuffled(cells, seed), states="type", seed=seed)
        numbers.append(cells.obs["mender"].nunique())
    assert numbers.count(1) >= 19


def test_the_headline_says_why_domains_in_noise_have_no_confidence_and_names_the_runners_up(stripes):
    cells = stripes()
    demarcate.mender(cells, states="type")
    assert "came next" in headline(cells) and "no spatial structure" not in headline(cells)
    demarcate.mender(shuffled(cells), states="type", n_domains=4)
    assert cells.obs["mender"].nunique() == 4 and not cells.obs["mender_confidence"].any()
    assert "no spatial structure" in headline(cells) and "arbitrary" in headline(cells)


def test_a_shallow_region_is_no_domain_and_has_a_lower_confidence(stripes):
    cells = stripes(n_cells=2400)
    is_shallow = cells.obsm["spatial"][:, 0] < 0.3 * cells.obsm["spatial"].max()
    kept = np.where(is_shallow, 0.08, 1)[:, None]
    cells.X = np.random.default_rng(0).binomial(cells.X.toarray().astype(int), kept).astype(np.float32)
    demarcate.mender(cells, n_domains=4, shallow=0, key_added="all")
    demarcate.mender(cells, n_domains=3)
    assert adjusted_rand_score(is_shallow, cells.obs["all"]) > 0.1
    # Other such tissues give from 0 to 0.05.
    assert adjusted_rand_score(is_shallow, cells.obs["mender"]) < 0.06
    assert (cells.obs["mender_state"][is_shallow] == "few counts").mean() > 0.8
    assert (
        cells.obs["mender_confidence"][is_shallow].mean()
        < 0.3
        < 0.8
        < cells.obs["mender_confidence"][~is_shallow].mean()
    )


def test_shuffled_and_unknown_tissue_score_low(stripes, tmp_path):
    known, new, path = stripes(), stripes(1), tmp_path / "reference.h5"
    demarcate.mender(known, n_domains=1, annotation="layer", save_reference=path)
    demarcate.mender_map(new, path)
    assert new.obs["mender_score"].median() > 0.9
    demarcate.mender_map(shuffled(new), path)
    assert new.obs["mender_score"].median() < 0.2
    known, new = known[known.obs["layer"] != "top"].copy(), stripes(1)
    demarcate.mender(known, n_domains=1, annotation="layer", save_reference=path)
    demarcate.mender_map(new, path)
    scores = new.obs.groupby("layer", observed=True)["mender_score"].median()
    assert scores["top"] < 0.3 and scores["low"] > 0.8


def test_conditions_have_no_bearing_on_the_fit(stripes):
    cells = anndata.concat({"a": stripes(), "b": stripes(1, gene_bias=0.5)}, label="slice", index_unique="-")
    demarcate.mender(cells, n_domains=3, key_added="blind")
    cells.obs["condition"] = cells.obs["slice"]
    demarcate.mender(cells, n_domains=3)
    assert cells.obs["mender"].equals(cells.obs["blind"])


@pytest.mark.parametrize("n_domains", [3, None])
def test_the_paths_for_large_inputs_find_the_same_stripes(stripes, monkeypatch, tmp_path, n_domains):
    for module, limit, value in [
        (expression, "_VALUES_PER_BLOCK", 10_000),
        (shifts, "_MOST_PATCHES", 40),
        (batch, "_MOST_CELLS_FITTED", 1000),
        (batch, "_ROWS_PER_BLOCK", 500),
        (preprocess, "MOST_ROWS_FITTED", 1500),
        (preprocess, "_MOST_CELLS_PARTITIONED", 1000),
        (discriminant, "_ROWS_PER_BLOCK", 500),
        (rings, "_CELLS_PER_BLOCK", 500),
        (embed, "_MOST_CELLS_FITTED", 1000),
        (embed, "_MOST_VALUES_FITTED", 20_000),
        (cluster, "_MOST_STATES_TESTED", 4),
        (structure, "_MOST_CENTRES", 500),
        (number, "_MOST_ROWS", 1500),
        (partition, "_MOST_ROWS_FITTED", 1000),
        (partition, "_MOST_ROWS_NESTED", 1000),
        (composition, "_MOST_CENTRES", 1000),
        (reference, "_MOST_CELLS_FITTED", 1000),
    ]:
        monkeypatch.setattr(module, limit, value)
    cells = anndata.concat({"a": stripes(), "b": stripes(1, gene_bias=0.5)}, label="slice", index_unique="-")
    demarcate.mender(cells, n_domains=n_domains, save_reference=tmp_path / "reference.h5")
    assert adjusted_rand_score(cells.obs["layer"], cells.obs["mender"]) > 0.85
    demarcate.mender_map(new := stripes(2), tmp_path / "reference.h5")
    assert adjusted_rand_score(new.obs["layer"], new.obs["mender_label"]) > 0.85


@pytest.mark.parametrize(
    ("name", "message"),
    [("rings.MOST_NEARBY_CELLS", "and the limit is 4"), ("preprocess.MAX_STATES", "at most 4 cell types")],
)
def test_input_past_a_limit_is_refused(stripes, lower, name, message):
    lower(f"methods.mender.{name}", 4)
    with pytest.raises(InputError, match=message):
        demarcate.mender(stripes(), states="type", n_domains=3)
