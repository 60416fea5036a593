"""Where torch computes, and how it is kept repeatable there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from demarcate.errors import InputError
from demarcate.settings import Device


def pick_device(name: Device) -> torch.device:
    """The device that a `device` setting means on this machine."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "device is cuda, but torch finds no GPU here. Set device to auto, or install a CUDA torch."
        )
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def repeatable(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch and use deterministic kernels; the caller's random state is restored afterwards."""
    on_gpu = device.type == "cuda"
    with torch.random.fork_rng(devices=[device] if on_gpu else [], device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        if not on_gpu:
            # The CPU kernels that we use are deterministic already, and the switch below imports for seconds.
            yield
            return
        torch.cuda.manual_seed(seed)
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        was_on = torch.are_deterministic_algorithms_enabled()
        only_warned = torch.is_deterministic_algorithms_warn_only_enabled()
        torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(was_on, warn_only=only_warned)
