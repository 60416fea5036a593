"""Choosing the fastest arithmetic that keeps an encoder's features, by trying it on the images at hand."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from demarcate.core.encoders.int8 import Int8ResNet
from demarcate.core.encoders.model import Encoder
from demarcate.core.encoders.resnet import ResNet

N_TRIAL_IMAGES = 16
PROMISED_COSINE = 0.995
# Errors are heavy-tailed, so the mean of a few images understates that of a slide.
_LEAST_TRIAL_COSINE = 0.998
_LEAST_CHECKED_COSINE = 0.997
_SPOT_CHECKS = 12


def cosines(features: NDArray[np.float32], reference: NDArray[np.float32]) -> NDArray[np.float32]:
    return torch.cosine_similarity(torch.tensor(features), torch.tensor(reference)).numpy()


def mean_cosine(features: NDArray[np.float32], reference: NDArray[np.float32]) -> float:
    return float(cosines(features, reference).mean())


def fastest_faithful(encoder: Encoder, images: NDArray[np.uint8]) -> tuple[Encoder, str]:
    """The encoder to use on images like these, and the name of its precision.

    Half of the images set the ranges of int8, and the other half test each precision against fp32. The
    order of trial follows from the hardware, not from a clock, so the choice is the same on every run.
    """
    tuning, trial = images[::2], images[1::2]
    reference = None
    try:
        for faster, precision in _faster_versions(encoder, tuning):
            reference = encoder(trial) if reference is None else reference
            found = cosines(faster(trial), reference)
            if found.mean() >= _LEAST_TRIAL_COSINE and found.min() >= PROMISED_COSINE:
                return faster, precision
    except (AttributeError, RuntimeError, TypeError, ValueError, IndexError):
        # The integer kernels and the tests for them are private to torch, and any release may change them.
        pass
    return encoder, "fp32"


def keeps_promise(
    features: NDArray[np.float32], in_fp32: Callable[[NDArray[np.int64]], NDArray[np.float32]]
) -> bool:
    """Spot checks of a whole slide's fast features. `in_fp32` gives the exact ones of some rows.

    Unusual patches overflow the ranges that a few others set, so they are checked more densely. Each
    check counts for the patches between it and the next.
    """
    if not np.isfinite(features).all():
        return False
    order = np.argsort(-np.linalg.norm(features - np.median(features, axis=0), axis=1), kind="stable")
    count = len(features)
    ranks = np.r_[np.geomspace(1, count, _SPOT_CHECKS), np.linspace(1, count, _SPOT_CHECKS)]
    ranks = np.unique(ranks.round().astype(np.int64) - 1)
    found = cosines(features[order[ranks]], in_fp32(order[ranks]))
    return bool(np.average(found, weights=np.diff(ranks, append=count)) >= _LEAST_CHECKED_COSINE)


def _faster_versions(encoder: Encoder, tuning: NDArray[np.uint8]) -> Iterator[tuple[Encoder, str]]:
    def cast(dtype: torch.dtype) -> Encoder:
        return replace(encoder, network=copy.deepcopy(encoder.network).to(dtype), dtype=dtype)

    if encoder.device.type == "cuda":
        yield cast(torch.float16), "fp16"
        return
    if torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available():
        if isinstance(encoder.network, ResNet):
            yield replace(encoder, network=Int8ResNet(encoder.network, encoder.normalised(tuning))), "int8"
        if torch.cpu._is_avx512_bf16_supported():
            yield cast(torch.bfloat16), "bf16"
