import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from demarcate.io.slides.bag import NO_RING
from demarcate.methods.hgsurvnet.slides.sampling import RING_SCALES, sample_patches
from demarcate.methods.hgsurvnet.slides.tissue import find_tissue

Y, X = np.mgrid[:200, :300]
DISC = np.hypot(X - 150, Y - 100) < 85


@pytest.mark.parametrize("glass", [(243, 243, 243), (225, 222, 212)])
@pytest.mark.parametrize(
    ("colour", "is_tissue"),
    [
        pytest.param((240, 222, 235), True, id="pale"),
        pytest.param((75, 45, 115), True, id="lymphoid"),
        pytest.param((54, 110, 201), False, id="blue ink"),
        pytest.param((90, 170, 150), False, id="green ink"),
        pytest.param((225, 105, 130), False, id="red ink"),
        pytest.param((45, 30, 40), False, id="black ink"),
        pytest.param((180, 180, 180), False, id="shadow"),
    ],
)
def test_stain_is_told_from_ink_and_shadow_beside_a_dark_section(glass, colour, is_tissue):
    picture = np.full((100, 200, 3), 243.0)
    picture[10:90, 10:90], picture[30:70, 130:170] = (160, 85, 140), colour
    tissue = find_tissue(
        (picture * glass / 243 + np.random.default_rng(0).normal(0, 2, picture.shape)).astype("u1")
    )
    assert tissue[15:85, 15:85].all()
    assert not tissue[:, 95:125].any()
    assert tissue[30:70, 130:170].mean() == pytest.approx(float(is_tissue), abs=0.1)


@pytest.mark.parametrize(
    ("name", "on_tissue", "off_tissue"),
    [
        (
            "diagnostic-slide-thumb-rgb",
            [(350, 370), (375, 152)],
            [(457, 281), (375, 445), (293, 387), (230, 519)],
        ),
        ("wsi-blue-pen", [(78, 78), (62, 8)], [(159, 70), (116, 120)]),
        ("tcga-red-pen", [(357, 263), (400, 137)], [(63, 263), (200, 10)]),
    ],
)
def test_real_pen_marks_are_not_tissue(data, name, on_tissue, off_tissue):
    tissue = find_tissue(np.asarray(Image.open(data / f"slides/thumbnails/{name}.png").convert("RGB")))
    assert [tissue[y, x] for x, y in on_tissue + off_tissue] == [True] * len(on_tissue) + [False] * len(
        off_tissue
    )


def test_rings_of_a_disc_are_circles_at_the_papers_scales_in_order():
    corners, rings = sample_patches(DISC, (3000, 2000), 100, n_patches=2000, sampling="topological")
    x, y = (corners + 50 - [1505, 1005]).T
    for ring, scale in enumerate(RING_SCALES):
        assert np.hypot(x, y)[rings == ring] == pytest.approx(scale * 800, abs=15)
    assert (rings == 0).sum() == pytest.approx(2 * np.pi * 800 / 100, abs=3)
    assert np.hypot(np.diff(x), np.diff(y))[rings[1:] == 0].max() < 105


def test_rings_do_not_leave_concave_tissue_or_join_regions():
    crescent = DISC & (np.hypot(X - 175, Y - 100) > 65)
    tissue = crescent | (np.hypot(X - 265, Y - 100) < 25)
    corners, rings = sample_patches(tissue, (3000, 2000), 100, n_patches=2000, sampling="topological")
    assert min(tissue[y : y + 10, x : x + 10].mean() for x, y in corners // 10) >= 0.4
    np.testing.assert_array_equal(rings // len(RING_SCALES), corners[:, 0] > 2300)


@given(st.integers(1, 400), st.integers(30, 400), st.sampled_from(["both", "random"]), st.integers(0, 150))
def test_patches_are_distinct_inside_the_slide_and_within_the_budget(n_patches, side, sampling, shift):
    tissue = np.roll(DISC, shift, axis=1)
    corners, rings = sample_patches(tissue, (3000, 2000), side, n_patches=n_patches, sampling=sampling)
    assert min(n_patches, 0.5 * tissue.sum() * 100 / side**2) <= len(corners) <= n_patches
    assert len(np.unique(corners, axis=0)) == len(rings)
    assert (corners >= 0).all() and (corners + side <= [3000, 2000]).all()
    assert not (corners[rings == NO_RING] % side).any()
