import hashlib
import json
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pandas as pd
import pytest
import tifffile

import demarcate
from demarcate.core.encoders.precision import mean_cosine
from demarcate.errors import InputError
from demarcate.io.slides.bag import read_bag
from demarcate.io.slides.image import Slide, fingerprint, open_slide
from demarcate.io.slides.inventory import waiting
from demarcate.io.slides.patches import read_patches
from demarcate.io.slides.records import Gathered
from demarcate.methods.hgsurvnet.slides.cache import encode_slides
from demarcate.methods.hgsurvnet.slides.encoding import SlideEncoder
from demarcate.methods.hgsurvnet.slides.settings import SlideSettings
from demarcate.report.methods.hgsurvnet import describe_slides
from demarcate.report.summary import Summary
from demarcate.simulate.slide_images import STROMA, TUMOUR, write_slide
from demarcate.simulate.slides import write_large_slide


def config(slides, settings):
    return {"datasets": {"set": {"slides": slides, "analyses": {"slide_features": settings}}}}


def test_mean_features_follow_the_planted_share_of_tumour(cohort, small):
    folder, risks = cohort
    bags = demarcate.slide_features(folder, **{**small, "n_patches": 60})
    means = np.array([bag.features.mean(axis=0) for bag in bags])
    first_component = np.linalg.svd(means - means.mean(axis=0))[0][:, 0]
    assert abs(np.corrcoef(first_component, risks[[bag.slide for bag in bags]])[0, 1]) > 0.9


@pytest.mark.parametrize(("mpp", "side"), [(0.5, 64), (0.25, 128), (0.125, 256), (0.2, 160)])
def test_a_patch_covers_the_same_micrometres_whatever_the_pyramid(tmp_path, small, mpp, side):
    stripes = np.tile(np.array([[STROMA, TUMOUR]], np.uint8), (8, 4))
    write_slide(tmp_path / "a.svs", stripes, side, mpp=mpp)
    (bag,) = demarcate.slide_features(tmp_path / "a.svs", **small, sampling="random")
    assert bag.patch_side == side
    # Each patch is exactly one stripe wide, and tumour is the darker.
    red = read_patches(bag, range(24), 64)[..., 0].mean(axis=(1, 2))
    is_tumour = bag.coords[:, 0] // side % 2 == 1
    assert red[is_tumour].max() < red[~is_tumour].min()


def test_a_slide_without_a_scale_asks_for_the_mpp_column(tmp_path, small):
    write_slide(tmp_path / "a.svs", np.full((2, 2), TUMOUR, np.uint8), 256, mpp=None)
    with pytest.raises(InputError, match=r"states no µm per pixel.*`mpp` column"):
        demarcate.slide_features(tmp_path, **small)
    assert demarcate.slide_features(tmp_path, mpp=0.25, **small)[0].patch_side == 128
    with pytest.raises(InputError, match="too coarse"):
        demarcate.slide_features(tmp_path, mpp=2, **small)


def test_a_thumbnail_in_blocks_is_openslides_and_unscanned_glass_is_white(tmp_path, monkeypatch):
    monkeypatch.setattr("demarcate.io.slides.image._BLOCK", 64)
    write_large_slide(tmp_path / "a.tiff", 3072, 2048)
    with open_slide(tmp_path / "a.tiff") as slide:
        ours, theirs = slide.thumbnail(16), np.asarray(slide.reader.get_thumbnail((192, 128)), int)
    assert np.abs(ours - theirs).mean() < 0.5
    assert ours[-1, -1].tolist() == [255] * 3


def test_the_workflow_equals_python_whichever_slides_share_the_job(cohort, small, run_config):
    settings = {**small, "n_patches": 70, "resnet_stages": 1}
    results = run_config(config(cohort[0] / "P00[123]*", settings)) / "set/slide_features"
    (alone,) = demarcate.slide_features(cohort[0] / "P003-A.svs", **settings)
    stored = read_bag(results / "features/P003-A.h5")
    np.testing.assert_array_equal(stored.features, alone.features)
    np.testing.assert_array_equal(stored.coords, alone.coords)
    assert (stored.precision, stored.encoder, stored.model) == (
        alone.precision,
        alone.encoder,
        small["encoder"],
    )
    assert len(list(results.glob("overlays/*.jpg"))) == 3


def test_bad_slides_are_listed_together_and_cost_no_finished_work(
    cohort, small, run_config, tmp_path, monkeypatch
):
    folder = tmp_path / "slides"
    write_slide(folder / "glass.svs", np.zeros((2, 2), np.uint8), 256)
    (folder / "Broken.svs").write_text("<html>503</html>")
    for name in ("P001-A.svs", "P002-A.svs"):
        shutil.copy(cohort[0] / name, folder)
    with pytest.raises(InputError, match=r"(?s)2 of 4 slides.*Broken: .*broken.*glass: .*too little"):
        run_config(config(folder, small), tmp_path)

    encoded, encode = [], SlideEncoder.encode
    monkeypatch.setattr(SlideEncoder, "encode", lambda *given: encoded.append(given[2]) or encode(*given))
    shutil.copy(cohort[0] / "P003-A.svs", folder / "Broken.svs")
    changed = {**config(folder, {**small, "skip_bad_slides": True}), "seed": 5}
    results = run_config(changed, tmp_path) / "set/slide_features"
    assert encoded == ["Broken", "glass"]
    patches = pd.read_csv(results / "slides.tsv", sep="\t", index_col="slide")["patches"]
    assert patches.to_dict() == {"glass": 0, "Broken": 24, "P001-A": 24, "P002-A": 24}
    assert "left out: glass" in json.dumps(json.loads((results / "provenance.json").read_text()))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("wsi/tcga-cr-7395-01a-01-ts1.svs", "`mpp` column"),
        ("wsi/sm_image.dcm", "too small"),
        ("wsi_bad/small_HE_levels.tiff", r"unbelievable 352\.9.*`mpp` column"),
        ("wsi_bad/broken-html.svs", "broken"),
        ("wsi_bad/unreadable.svs", "broken"),
        ("wsi_bad/unopenable.tiff", "broken"),
    ],
)
def test_a_real_slide_that_cannot_be_used_says_why(data, file, cause):
    with pytest.raises(InputError, match=cause):
        demarcate.slide_features(data / "slides" / file)


@pytest.mark.slow
def test_the_default_precision_keeps_a_real_slides_features(data):
    slide = data / "slides/wsi/CMU-1-Small-Region.svs"
    (fast,), (exact,) = (demarcate.slide_features(slide, precision=name) for name in ("auto", "fp32"))
    assert fast.features.shape == (len(exact.coords), 1024)
    assert mean_cosine(fast.features, exact.features) >= 0.995
    assert (read_patches(fast, range(len(fast.coords))).min(axis=3) < 220).mean() > 0.7


def test_a_slide_that_fails_its_spot_checks_is_encoded_again_in_fp32(cohort, small, monkeypatch):
    from demarcate.core.encoders import precision

    def careless(encoder, images):
        return replace(encoder, mean=(0, 0, 0)), "int8"

    monkeypatch.setattr(precision, "fastest_faithful", careless)
    settings = {**small, "patch_size": 32, "n_patches": 64}
    (bag,) = demarcate.slide_features(cohort[0] / "P001-A.svs", **settings)
    (exact,) = demarcate.slide_features(cohort[0] / "P001-A.svs", precision="fp32", **settings)
    assert (len(bag.features), bag.precision) == (64, "fp32")
    np.testing.assert_array_equal(bag.features, exact.features)


@pytest.mark.parametrize(
    ("names", "readers"),
    [
        (["a.svs"], "OpenSlide (Goode et al. 2013),"),
        (["b.ome.tif"], "tifffile,"),
        (["b.ome.tif", "a.svs"], "OpenSlide (Goode et al. 2013) or tifffile,"),
    ],
)
def test_the_methods_name_the_libraries_that_read_the_slides(tmp_path, small, names, readers):
    write_slide(tmp_path / "a.svs", np.full((2, 2), TUMOUR, np.uint8), 256, mpp=0.5)
    tifffile.imwrite(tmp_path / "b.ome.tif", tifffile.imread(tmp_path / "a.svs"), tile=(256, 256))
    settings, summary = SlideSettings(**small), Summary(tmp_path)
    slides = [waiting(name, tmp_path / name, 0.5) for name in names]
    records = encode_slides(slides, settings, tmp_path / "out", tmp_path, {})
    describe_slides(summary, Gathered({one.slide: one for one in records}, {}, "", 2), settings)
    assert summary.methods.startswith(f"Slides were read with {readers}")
    assert any("OpenSlide" in work for work in summary.citations) == ("a.svs" in names)


def test_the_first_releases_cache_is_used_and_gains_the_slides_origin(cohort, small, tmp_path, monkeypatch):
    slide = cohort[0] / "P001-A.svs"
    recipe = [1, "weights eb0ee361, to ResNet stage 2, 64 px at 0.5 µm/px", "both", 24, "auto"]
    key = hashlib.sha256(json.dumps([fingerprint(slide), None, recipe]).encode()).hexdigest()[:16]
    with h5py.File(tmp_path / f"{key}.h5", "w") as file:
        file.attrs["demarcate_format"] = 1
        file["features"], file["coords"] = [[1.0, 2.0]], [[7100, 300]]
    monkeypatch.setattr(Slide, "origin", (7000, 300))
    encode_slides([waiting("a", slide, None)], SlideSettings(**small), tmp_path / "out", tmp_path, {})
    bag = read_bag(tmp_path / "out/0.h5")
    assert (bag.features.tolist(), bag.origin) == ([[1, 2]], (7000, 300))
