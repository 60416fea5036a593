"""The plain ResNets (He et al. 2016), put together from their weights, with the batch norms folded in.

Importing timm for them would take as long as encoding a whole Visium section.
"""

from torch import Tensor, nn

LAYOUTS = {
    "resnet18": (2, (2, 2, 2, 2)),
    "resnet26": (3, (2, 2, 2, 2)),
    "resnet34": (2, (3, 4, 6, 3)),
    **dict.fromkeys(("resnet50", "wide_resnet50_2"), (3, (3, 4, 6, 3))),
    **dict.fromkeys(("resnet101", "wide_resnet101_2"), (3, (3, 4, 23, 3))),
    "resnet152": (3, (3, 8, 36, 3)),
}
"""By timm's names: the convolutions of a block, and the blocks of each stage."""
_NORM_PARTS = ("running_mean", "running_var", "weight", "bias")


def _convolution(weights: dict[str, Tensor], name: str, norm: str, stride: int) -> nn.Conv2d:
    names = [f"{name}.weight", *(f"{norm}.{part}" for part in _NORM_PARTS)]
    if missing := [name for name in names if name not in weights]:
        raise ValueError(f"it has no weights for {missing[0]}")
    kernel, mean, variance, scale, shift = (weights.pop(name).float() for name in names)
    n_out, n_in, side, _ = kernel.shape
    conv = nn.Conv2d(n_in, n_out, side, stride, side // 2, device="meta")
    conv.weight, conv.bias = nn.utils.fuse_conv_bn_weights(kernel, None, mean, variance, 1e-5, scale, shift)
    return conv


class Block(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str, length: int, stride: int) -> None:
        super().__init__()
        # The first 3 × 3 convolution takes the stride.
        self.path = nn.ModuleList(
            _convolution(weights, f"{name}.conv{n}", f"{name}.bn{n}", stride if n == length - 1 else 1)
            for n in range(1, length + 1)
        )
        self.projection = None
        if stride > 1 or self.path[0].in_channels != self.path[-1].out_channels:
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
    """Gives the mean over the last of `n_stages`. It takes what it needs for all four out of `weights`."""

    def __init__(self, architecture: str, weights: dict[str, Tensor], n_stages: int) -> None:
        super().__init__()
        length, depths = LAYOUTS[architecture]
        self.stem = _convolution(weights, "conv1", "bn1", 2)
        blocks = [
            Block(weights, f"layer{stage}.{index}", length, 1 if index or stage == 1 else 2)
            for stage, depth in enumerate(depths, 1)
            for index in range(depth)
        ]
        self.blocks = nn.Sequential(*blocks[: sum(depths[:n_stages])])

    def pooled_stem(self, images: Tensor) -> Tensor:
        return nn.functional.max_pool2d(self.stem(images).relu_(), 3, 2, 1)

    def forward(self, images: Tensor) -> Tensor:
        return self.blocks(self.pooled_stem(images)).mean((2, 3))
