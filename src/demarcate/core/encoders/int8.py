"""A ResNet in 8-bit integers, on oneDNN's CPU kernels.

Every activation is a byte times a scale for its channel. The scales are folded into the weights, so that
the kernels see bytes only, and each convolution, sum and ReLU together make one pass over memory.
"""

import copy
from typing import Any, cast

import torch
from torch import Tensor, nn

from demarcate.core.encoders.resnet import Block, ResNet

# Between one scale for all channels (0), which starves the weak ones, and each channel's own range (1),
# which leaves no room for images unlike the few that set it.
_OWN_RANGE_SHARE = 0.5
_HEADROOM = 1.25


def _scales(*activations: Tensor) -> Tensor:
    """What one step of a byte is worth in each channel of rectified activations (n, channels, h, w)."""
    ranges = torch.cat([values.amax((2, 3)) for values in activations]).amax(0)
    widest = ranges.max().clamp_min(1e-12)
    return _HEADROOM * widest * (ranges / widest).clamp_min(0.01) ** _OWN_RANGE_SHARE / 255


def _as_bytes(values: Tensor) -> Tensor:
    # numpy casts floats to bytes several times as fast as torch, and keeps the channels last too.
    return torch.from_numpy(values.round_().clamp_(0, 255).numpy().astype("uint8"))


class _Convolution:
    """From units of the scales `source` to units of `target`. `typical` is a batch of its inputs in fp32."""

    def __init__(self, conv: Any, typical: Tensor, source: Tensor, target: Tensor) -> None:
        weight = conv.weight * source.view(1, -1, 1, 1) / target.view(-1, 1, 1, 1)
        # Without VNNI, two products are summed in 16 bits, which full-range weights would overflow.
        largest = 127 if torch.cpu._is_vnni_supported() else 64
        steps = weight.abs().amax((1, 2, 3), keepdim=True).clamp_min(1e-12) / largest
        whole = (weight / steps).round()
        # The bias makes up for what rounding the weights loses on average.
        lost = (weight - whole * steps).sum((2, 3)) @ (typical.mean((0, 2, 3)) / source)
        geometry = (list(conv.stride), list(conv.padding), list(conv.dilation), 1)
        packed = torch.ops.onednn.qconv_prepack(
            whole.to(torch.int8).contiguous(), steps.flatten(), 1.0, 0, *geometry, list(typical.shape)
        )
        self._weight = (1.0, 0, packed, steps.flatten(), torch.zeros(len(weight), dtype=torch.long))
        self._rest = (conv.bias / target + lost, *geometry, 1.0, 0)

    def rectified(self, values: Tensor) -> Tensor:
        return torch.ops.onednn.qconv2d_pointwise(values, *self._weight, *self._rest, None, "relu", [], "")

    def as_floats(self, values: Tensor) -> Tensor:
        return torch.ops.onednn.qconv2d_pointwise(
            values, *self._weight, *self._rest, torch.float32, "none", [], ""
        )

    def added_to(self, shortcut: Tensor, values: Tensor) -> Tensor:
        """The rectified sum, written over `shortcut`."""
        kind = torch.float32 if shortcut.is_floating_point() else None
        return torch.ops.onednn.qconv2d_pointwise.binary(
            values, *self._weight, shortcut, *self._rest, kind, 1.0, 0, "sum", 1.0, "relu", [], ""
        )


class _Block:
    def __init__(self, block: Block, inputs: list[Tensor], source: Tensor, target: Tensor) -> None:
        scales = [source, *map(_scales, inputs[1:]), target]
        *self.inner, self.last = map(_Convolution, block.path, inputs, scales, scales[1:])
        self.projection = None
        if block.projection:
            self.projection = _Convolution(block.projection, inputs[0], source, target)

    def __call__(self, values: Tensor) -> Tensor:
        hidden = values
        for convolution in self.inner:
            hidden = convolution.rectified(hidden)
        if self.projection is None:
            return self.last.added_to(values, hidden)
        # A projected shortcut ranges ten times wider than the sum, too wide for a byte.
        return _as_bytes(self.last.added_to(self.projection.as_floats(values), hidden))


def _max_pool(values: Tensor) -> Tensor:
    """A ResNet's 3 × 3 pooling with stride 2, which torch's own cannot do on bytes."""
    padded = nn.functional.pad(values, (1, 1, 1, 1))
    rows = padded[:, :, :-2:2].maximum(padded[:, :, 1:-1:2]).maximum(padded[:, :, 2::2])
    return rows[..., :-2:2].maximum(rows[..., 1:-1:2]).maximum(rows[..., 2::2])


class Int8ResNet(nn.Module):
    """Stands in for a ResNet on normalised images like `typical`."""

    def __init__(self, resnet: ResNet, typical: Tensor) -> None:
        super().__init__()
        stem_output = values = resnet.pooled_stem(typical)
        # Blocks that hand their input on unchanged must all scale it alike.
        runs: list[list[tuple[Any, ...]]] = [[]]
        for block in cast(list[Block], resnet.blocks):
            path, values = block.traced(values)
            if block.projection:
                runs.append([])
            runs[-1].append((block, path, values))
        self.scales = _scales(stem_output, *(output for *_, output in runs[0]))
        # On three channels, integers are hardly faster and lose the most.
        self.stem = copy.deepcopy(resnet.stem)
        self.stem.weight /= self.scales.view(-1, 1, 1, 1)
        cast(Tensor, self.stem.bias).div_(self.scales)
        self.blocks = []
        for index, run in enumerate(runs):
            target = _scales(*(output for *_, output in run)) if index else self.scales
            for block, path, _ in run:
                self.blocks.append(_Block(block, path, self.scales, target))
                self.scales = target

    def forward(self, images: Tensor) -> Tensor:
        values = _max_pool(_as_bytes(self.stem(images)))
        for block in self.blocks:
            values = block(values)
        return values.float().mean((2, 3)) * self.scales
