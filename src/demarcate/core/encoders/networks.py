"""Building a network from a model's files, as a module from normalised images to one vector each.

Only tensors are read, and only our own classes and those of timm and transformers are built, so a model's
files run no code.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from demarcate.core.encoders.files import weight_files
from demarcate.core.encoders.recipes import Recipe, read_config
from demarcate.core.encoders.resnet import LAYOUTS, ResNet
from demarcate.errors import examples

Stated = tuple[nn.Module, list[float], list[float], int | None]
"""A network, the mean and deviation that normalise its images, and their side if it is bound to one."""
# What served a model's training, and has no part in its features.
_HEADS = re.compile(r"(\w*classifier|lm_head|decoder)\.|(.*\.)?(pooler\.|mask_token$|position_ids$)")


def as_prescribed(folder: Path, recipe: Recipe) -> nn.Module:
    config = read_config(folder)
    if recipe.arguments:
        import timm

        arguments = recipe.arguments | config.get("model_args", {})
        if layer := arguments.get("mlp_layer"):
            arguments["mlp_layer"] = getattr(timm.layers, layer)
        # Drawing a billion random weights, only to replace them, would double the time and memory.
        with torch.device("meta"):
            model = timm.create_model(recipe.architecture, **arguments)
        _load_weights(model, folder)
        return _Tokens(model, model.num_prefix_tokens, recipe.adds_mean_token)

    import transformers

    kind = getattr(transformers, recipe.architecture)
    # Hibou's config calls itself a plain DINOv2, and leaves its registers to code of its own.
    own = {key: value for key, value in config.items() if key not in ("model_type", "auto_map")}
    model = _pretrained(kind, folder, config=kind.config_class(**own), attn_implementation="sdpa")
    return _Tokens(model, 1 + getattr(model.config, "num_register_tokens", 0), recipe.adds_mean_token)


class _Tokens(nn.Module):
    """A vision transformer's class token. Its first `n_leading` tokens stand for no patch."""

    def __init__(self, model: Any, n_leading: int, adds_mean: bool) -> None:
        super().__init__()
        self.model, self.n_leading, self.adds_mean = model, n_leading, adds_mean

    def forward(self, pixels: Tensor) -> Tensor:
        is_timm = hasattr(self.model, "forward_features")
        tokens = self.model.forward_features(pixels) if is_timm else self.model(pixels).last_hidden_state
        if not self.adds_mean:
            return tokens[:, 0]
        return torch.cat([tokens[:, 0], tokens[:, self.n_leading :].mean(1)], dim=1)


def from_timm(folder: Path, resnet_stages: int) -> Stated:
    stated = (config := read_config(folder)).get("pretrained_cfg", {})
    if (
        config["architecture"] in LAYOUTS
        and not config.get("model_args")
        and {"mean", "std"} <= stated.keys()
    ):
        resnet = ResNet(config["architecture"], weights := _weights(folder), resnet_stages)
        _refuse_misfit((), (name for name in weights if not re.match(r"fc\.|.*num_batches_tracked$", name)))
        return resnet, stated["mean"], stated["std"], None

    import timm

    network = timm.create_model(f"local-dir:{folder}", pretrained=False)
    _load_weights(network, folder)
    network.reset_classifier(0)
    if isinstance(network, timm.models.ResNet):
        for stage in range(resnet_stages + 1, 5):
            setattr(network, f"layer{stage}", nn.Identity())
    stated = network.pretrained_cfg
    is_bound = stated.get("fixed_input_size") or hasattr(network, "patch_embed")
    return network, stated["mean"], stated["std"], stated["input_size"][-1] if is_bound else None


def _weights(folder: Path) -> dict[str, Tensor]:
    from safetensors.torch import load_file

    weights: dict[str, Tensor] = {}
    for path in weight_files(folder):
        is_pickled = path.suffix == ".bin"
        weights |= torch.load(path, map_location="cpu", weights_only=True) if is_pickled else load_file(path)
    return weights


def _load_weights(network: nn.Module, folder: Path) -> None:
    found = network.load_state_dict(_weights(folder), strict=False, assign=True)
    _refuse_misfit(found.missing_keys, found.unexpected_keys)
    network.float()


def _refuse_misfit(missing: Iterable[str], unused: Iterable[str]) -> None:
    if names := examples(sorted(unused)):
        raise ValueError(f"the network that its config describes would leave weights unused: {names}")
    if names := examples(sorted(missing)):
        raise ValueError(f"it has no weights for {names}")


def from_transformers(folder: Path, resnet_stages: int) -> Stated:
    from transformers import AutoModel

    stated = json.loads((folder / "preprocessor_config.json").read_text(encoding="utf-8"))
    # A config may name an attention kernel on the Hub, which would be remote code too.
    model = _pretrained(AutoModel, folder, trust_remote_code=False, attn_implementation="eager")
    model = getattr(model, "vision_model", model)
    if model.config.model_type == "resnet":
        model.encoder.stages = model.encoder.stages[:resnet_stages]
    size = stated.get("crop_size") or stated["size"]
    side = size if isinstance(size, int) else size.get("height") or size["shortest_edge"]
    return _Pooled(model), stated["image_mean"], stated["image_std"], side


def _pretrained(kind: Any, folder: Path, **options: Any) -> Any:
    model, found = kind.from_pretrained(
        folder,
        use_safetensors=weight_files(folder)[0].suffix == ".safetensors",
        weights_only=True,
        output_loading_info=True,
        **options,
    )
    spare = ("mask_token", "pooler") if _has_idle_pooler(model) else ("mask_token",)
    _refuse_misfit(
        (key for key in found["missing_keys"] if not any(part in key for part in spare)),
        (key for key in found["unexpected_keys"] if not _HEADS.match(key)),
    )
    return model.float()


def _has_idle_pooler(model: Any) -> bool:
    """ViT's pooler is a layer that pretraining leaves out or fits to its own classes."""
    return model.config.model_type in ("vit", "deit")


class _Pooled(nn.Module):
    """One vector an image from a transformers model."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        output = self.model(pixel_values=pixels)
        states = output.last_hidden_state
        if states.ndim == 4:
            return states.mean((2, 3))
        pooled = getattr(output, "pooler_output", None)
        return states[:, 0] if _has_idle_pooler(self.model) or pooled is None else pooled
