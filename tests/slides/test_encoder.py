import json

import huggingface_hub
import numpy as np
import pytest
import timm
import torch
import torchvision
from safetensors.torch import load_file, save_file

from demarcate.core.encoders.files import fetch_encoder
from demarcate.core.encoders.model import load_encoder
from demarcate.core.encoders.precision import fastest_faithful, keeps_promise, mean_cosine
from demarcate.core.encoders.resnet import LAYOUTS, ResNet
from demarcate.errors import InputError
from demarcate.io.slides.image import open_slide

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def patches(cohort):
    with open_slide(cohort[0] / "P001-A.svs") as slide:
        return slide.patches(np.random.default_rng(0).integers(100, 600, (32, 2)), 64, 64)


@pytest.mark.parametrize(("model", "stages"), [("resnet18", 4), ("resnet50", 3)])
def test_features_are_torchvisions_and_int8_keeps_them(patches, model, stages):
    name = f"timm/{model}.a1_in1k"
    oracle = getattr(torchvision.models, model)().eval()
    oracle.load_state_dict(load_file(fetch_encoder(name) / "model.safetensors"))
    pixels = torch.tensor(patches).permute(0, 3, 1, 2) / 255
    pixels = torchvision.transforms.functional.normalize(pixels, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    with torch.no_grad():
        expected = torch.nn.Sequential(*list(oracle.children())[: 4 + stages])(pixels).mean((2, 3)).numpy()
    encoder = load_encoder(name, CPU, resnet_stages=stages)
    np.testing.assert_allclose(encoder(patches), expected, atol=1e-3)
    faster, precision = fastest_faithful(encoder, patches[:16])
    assert mean_cosine(faster(patches[16:]), expected[16:]) >= 0.995
    if model == "resnet50" and torch.cpu._is_avx2_supported():
        assert precision == "int8"
    np.testing.assert_allclose(faster(patches[17:18]), faster(patches[16:])[1:2], atol=0.02)


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_plain_layout_takes_all_of_timms_weights(name):
    with torch.device("meta"):
        weights = timm.create_model(name).state_dict()
        ResNet(name, weights, 4)
    assert [key for key in weights if "num_batches" not in key] == ["fc.weight", "fc.bias"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"layer1.1.conv1.weight": None}, "no weights for layer1.1"), ({"layer1.0.se.bias": 1}, "unused")],
)
def test_a_resnet_with_missing_or_foreign_weights_is_refused(tmp_path, change, cause):
    folder = fetch_encoder("resnet18.a1_in1k")
    weights = load_file(folder / "model.safetensors") | {
        key: one and torch.ones(1) for key, one in change.items()
    }
    save_file({key: one for key, one in weights.items() if one is not None}, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_bytes((folder / "config.json").read_bytes())
    with pytest.raises(InputError, match=cause):
        load_encoder(str(tmp_path), CPU)


def test_a_precision_that_fails_its_trial_is_not_used(patches):
    encoder = load_encoder("resnet18.a1_in1k", CPU, resnet_stages=2)
    trial = patches[:16].copy()
    # Ranges that are set on blank images clip everything else.
    trial[::2] = (124, 116, 104)
    assert fastest_faithful(encoder, trial)[1] != "int8"


class ExactKernels:
    """oneDNN's integer convolutions as a CPU with VNNI computes them: sums that never overflow."""

    def __init__(self):
        self.qconv2d_pointwise = self

    def qconv_prepack(self, weight, *_):
        return weight.float()

    def __call__(self, values, *given, shortcut=0):
        weight, steps, _, bias, *geometry = given[2:10]
        sums = torch.conv2d(values.float(), weight * steps.view(-1, 1, 1, 1), bias, *geometry) + shortcut
        return sums if given[12] else sums.round().clamp(0, 255).byte()

    def binary(self, values, *given):
        return self(values, *given[:5], *given[6:], shortcut=given[5]).relu()


@pytest.mark.parametrize(("model", "stages"), [("resnet18", 4), ("resnet50", 3)])
def test_the_promise_holds_with_the_full_range_weights_of_vnni(patches, monkeypatch, model, stages):
    monkeypatch.setattr(torch.ops, "onednn", ExactKernels())
    monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: True)
    encoder = load_encoder(f"{model}.a1_in1k", CPU, resnet_stages=stages)
    faster, precision = fastest_faithful(encoder, patches[:16])
    assert mean_cosine(faster(patches[16:]), encoder(patches[16:])) >= 0.995
    assert (precision == "int8") == (model == "resnet50" and torch.cpu._is_avx2_supported())


@pytest.mark.parametrize(
    ("owner", "name", "stand_in"),
    [
        (torch.ops, "onednn", object()),
        (torch.ops.onednn, "qconv_prepack", lambda weight: weight),
        (torch.cpu, "_is_vnni_supported", None),
        (torch.cpu, "_is_avx2_supported", None),
    ],
)
def test_a_missing_or_changed_private_operator_gives_fp32(patches, monkeypatch, owner, name, stand_in):
    encoder = load_encoder("resnet18.a1_in1k", CPU, resnet_stages=1)
    monkeypatch.setattr(owner, name, stand_in)
    assert fastest_faithful(encoder, patches[:16]) == (encoder, "fp32")


def test_spot_checks_find_a_few_unusual_patches_that_break_the_promise():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        exact = rng.normal(1, 0.1, (2000, 64)).astype(np.float32)
        exact[rng.choice(2000, 40, replace=False), 0] = 20
        assert keeps_promise(exact.round(2), exact.__getitem__)
        clipped = exact.clip(max=3)
        assert mean_cosine(clipped, exact) < 0.995
        assert not keeps_promise(clipped, exact.__getitem__)


def test_a_transformers_folder_gives_the_class_token(tmp_path, patches):
    from transformers import ViTConfig, ViTModel

    shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = ViTModel(ViTConfig(image_size=64, **shape), add_pooling_layer=False).eval()
    model.save_pretrained(tmp_path)
    stated = {"size": 64, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(stated))
    with torch.no_grad():
        expected = model(torch.tensor(patches).permute(0, 3, 1, 2) / 127.5 - 1).last_hidden_state[:, 0]
    encoder = load_encoder(str(tmp_path), CPU)
    np.testing.assert_allclose(encoder(patches), expected, atol=1e-4)
    assert encoder(patches[:, :40, :40]).shape == (32, 8)


def test_a_models_own_code_is_refused(tmp_path):
    config = {"model_type": "ours", "auto_map": {"AutoConfig": "ours.Config", "AutoModel": "ours.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "preprocessor_config.json").write_text("{}")
    (tmp_path / "ours.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(InputError, match="custom code"):
        load_encoder(str(tmp_path), CPU)
    assert not (tmp_path / "ran").exists()


def test_a_cached_encoder_needs_no_network(monkeypatch):
    folder = fetch_encoder("timm/resnet18.a1_in1k")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    assert fetch_encoder("resnet18.a1_in1k") == folder
