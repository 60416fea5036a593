"""What STConVM must not find, and the inputs that need other handling than Visium's genes."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import demarcate
from demarcate.core import expression, pca
from demarcate.core.domains import partition
from demarcate.core.expression import log_normalise
from demarcate.errors import InputError
from demarcate.methods.stconvm import cluster, denoise, embed, genes, graphs, guided
from demarcate.methods.stconvm.normalise import is_antibody_panel, scores_of_depth
from demarcate.simulate.tissue import draw_counts, marker_profiles

XY = np.indices((30, 30)).reshape(2, -1).T.astype(float)
LAYERS = (XY[:, 0] // 10).astype(int)
ONE_SLICE = np.zeros(900, int)


def section(kinds=LAYERS, fold=2.0, depth=500):
    profiles = marker_profiles(3, 240, fold, np.random.default_rng(0))
    counts = draw_counts(profiles, kinds, depth, np.random.default_rng(1)).astype(np.float32)
    return AnnData(counts, obsm={"spatial": XY})


def domains(spots, **parameters):
    demarcate.stconvm(spots, **{"use_image": False, "denoise": False, "network": False, **parameters})
    return spots.obs["stconvm"]


def test_shuffled_spots_are_one_domain_even_though_genes_are_chosen_by_their_pattern():
    spots = section(np.random.default_rng(2).permutation(LAYERS))
    assert domains(spots, n_genes=60).nunique() == 1
    assert (
        domains(spots, n_genes=60, n_domains=3).nunique() == 3 and not spots.obs["stconvm_confidence"].any()
    )


def test_a_shallow_half_is_no_domain():
    spots = section(fold=1)
    kept = np.where(XY[:, 1] < 15, 0.15, 1)[:, None]
    spots.X = np.random.default_rng(0).binomial(spots.X.toarray().astype(int), kept).astype(np.float32)
    assert domains(spots).nunique() == 1 < domains(spots, remove_depth=False).nunique()


def test_the_scores_of_depth_are_the_mean_of_random_spots_of_that_depth():
    rng, depths = np.random.default_rng(0), np.repeat([30, 300, 3000], 2000)
    counts = sparse.csr_matrix(rng.multinomial(depths, rng.dirichlet(np.ones(40))), dtype=np.float32)
    fitted = pca.fit_pca(logs := log_normalise(counts), 1)
    expected = fitted.project(logs).reshape(3, -1).mean(axis=1)
    assert np.ptp(expected) > 3
    np.testing.assert_allclose(scores_of_depth(counts, np.arange(40), fitted)[::2000, 0], expected, atol=0.15)


def test_the_genes_with_a_pattern_are_chosen():
    chosen = genes.patterned_genes(section().X, 100, graphs.nearest_graph(XY, ONE_SLICE), None, 0)
    assert (chosen % 6 < 3).mean() > 0.95


def test_a_layer_one_spot_wide_is_not_smoothed_away():
    thin = np.sign(XY[:, 0] - 15).astype(int) + 1
    found = domains(section(thin, fold=3), n_domains=3, network=True)
    assert ((found == "3") == (thin == 1)).mean() > 0.99


def test_wide_layers_are_averaged_over_more_spots_than_narrow_ones():
    noise = np.random.default_rng(0).normal(size=(900, 3))
    wide, narrow = (np.eye(3)[kinds] * 3 + noise for kinds in (LAYERS, XY[:, 0].astype(int) // 2 % 3))
    assert guided.spots_alike(wide, XY, ONE_SLICE) > 2 * guided.spots_alike(narrow, XY, ONE_SLICE)


def test_one_abundant_antibody_does_not_hide_the_layers():
    rng = np.random.default_rng(0)
    means = 60 * np.where(np.arange(20) % 6 == LAYERS[:, None], 2, 1) * rng.lognormal(0, 0.4, (900, 1))
    means[:, -1] = np.where(XY[:, 1] < 15, 20_000, 2000)
    spots = AnnData(rng.poisson(means).astype(np.float32), obsm={"spatial": XY})
    assert is_antibody_panel(spots.X) and not is_antibody_panel(section().X)
    assert pd.crosstab(domains(spots, n_domains=6), LAYERS).max(axis=1).sum() > 0.97 * 900


@pytest.mark.parametrize("n_domains", [3, None])
def test_the_paths_for_large_inputs_find_the_same_layers(monkeypatch, n_domains):
    for module, limit, value in [
        (genes, "_MOST_CENTRES", 500),
        (pca, "MOST_ROWS_FITTED", 600),
        (expression, "_VALUES_PER_BLOCK", 20_000),
        (embed, "_TILE_SPOTS", 120),
        (guided, "_MOST_PROBES", 300),
        (guided, "_PAIRS_PER_BLOCK", 3000),
        (partition, "_MOST_ROWS_FITTED", 600),
        (partition, "_BLOCK_ROWS", 250),
        (cluster, "_DOMAINS_PER_BLOCK", 2),
        (denoise, "_MOST_VALUES", 18_000),
    ]:
        monkeypatch.setattr(module, limit, value)
    spots = section()
    found = domains(spots, n_domains=n_domains, n_genes=120, network=True, batch_spots=500, denoise=True)
    assert adjusted_rand_score(LAYERS, found) > 0.95 and spots.obs["stconvm_confidence"].min() > 0.2
    assert spots.var["denoised"].sum() == 20


def test_too_many_spots_are_refused(lower):
    lower("methods.stconvm.preprocess.MOST_SPOTS", 899)
    with pytest.raises(InputError, match=r"900 spots .* 10 to 899\. Use larger bins"):
        domains(section())


def test_edges_are_weighed_by_morphology_in_blocks(lower):
    lower("core.rows._ROWS_PER_RUN", 7)
    image = np.random.default_rng(0).normal(size=(6, 8))
    image -= image.mean(axis=1, keepdims=True)
    found = graphs.weighted_by_morphology(sparse.csr_array(np.ones((6, 6))), image)
    np.testing.assert_allclose(found.toarray(), 1 + np.corrcoef(image), atol=1e-5)


def test_a_radius_that_holds_too_many_spots_is_refused(lower):
    lower("methods.stconvm.graphs._MOST_RADIUS_NEIGHBOURS", 10)
    assert graphs.within_radius(XY, ONE_SLICE, 1).nnz == 4 * 30 * 29
    with pytest.raises(InputError, match="are within 3 spacings"):
        graphs.within_radius(XY, ONE_SLICE, 3)
