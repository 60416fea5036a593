"""The plain ResNets (He et al. 2016), put together from their weights, with the batch norms folded in.

Importing timm for them would take as long as encoding a whole Visium section.
"""

import re
from typing import Any

from torch import Tensor, nn

_PLAIN = re.compile(r"(wide_)?resnet(18|26|34|50|101|152|200)(_2)?")
_NORM_PARTS = ("running_mean", "running_var", "weight", "bias")


def is_plain_resnet(config: dict[str, Any]) -> bool:
    """Whether timm's config.json describes one, without attention, blur pooling or a deep stem."""
    return bool(_PLAIN.fullmatch(str(config.get("architecture")))) and not config.get("model_args")


def _convolution(weights: dict[str, Tensor], name: str, norm: str, stride: int) -> nn.Conv2d:
    kernel = weights[f"{name}.weight"].float()
    mean, variance, scale, shift = (weights[f"{norm}.{part}"].float() for part in _NORM_PARTS)
    n_out, n_in, side, _ = kernel.shape
    conv = nn.Conv2d(n_in, n_out, side, stride, side // 2, device="meta")
    conv.weight, conv.bias = nn.utils.fuse_conv_bn_weights(kernel, None, mean, variance, 1e-5, scale, shift)
    return conv


class Block(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str, stride: int) -> None:
        super().__init__()
        numbers = (1, 2, 3) if f"{name}.conv3.weight" in weights else (1, 2)
        # The first 3 × 3 convolution takes the stride.
        self.path = nn.ModuleList(
            _convolution(weights, f"{name}.conv{n}", f"{name}.bn{n}", stride if n == numbers[-2] else 1)
            for n in numbers
        )
        self.projection = None
        if stride > 1 or f"{name}.downsample.0.weight" in weights:
            self.projection = _convolution(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride)

    def traced(self, values: Tensor) -> tuple[list[Tensor], Tensor]:
        """The input of each convolution of the path, and the block's output."""
        inputs = [values]
        for conv in list(self.path)[:-1]:
            inputs.append(conv(inputs[-1]).relu_())
        shortcut = values if self.projection is None else self.projection(values)
        return inputs, self.path[-1](inputs[-1]).add_(shortcut).relu_()

    def forward(self, values: Tensor) -> Tensor:
        return self.traced(values)[1]


class ResNet(nn.Module):
    """Gives the mean over the last of `n_stages`. `weights` have the names of timm and torchvision."""

    def __init__(self, weights: dict[str, Tensor], n_stages: int) -> None:
        super().__init__()
        self.stem, self.blocks = _convolution(weights, "conv1", "bn1", 2), nn.Sequential()
        for stage in range(1, n_stages + 1):
            names = {key.split(".")[1] for key in weights if key.startswith(f"layer{stage}.")}
            for index in range(max(len(names), 2)):
                self.blocks.append(Block(weights, f"layer{stage}.{index}", 1 if index or stage == 1 else 2))

    def pooled_stem(self, images: Tensor) -> Tensor:
        return nn.functional.max_pool2d(self.stem(images).relu_(), 3, 2, 1)

    def forward(self, images: Tensor) -> Tensor:
        return self.blocks(self.pooled_stem(images)).mean((2, 3))
