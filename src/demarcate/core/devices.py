"""Where torch computes, and how it is kept repeatable there."""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import count, product
from pathlib import Path

import torch

from demarcate.core.gpu_advice import cards, remedy
from demarcate.core.parallel import Piece, Result, few_at_a_time
from demarcate.errors import InputError, concern
from demarcate.settings import Device

_JOBS_PER_GPU = "DEMARCATE_JOBS_PER_GPU"
"""The workflow sets this. Without it, as in a notebook that may stay open for days, no GPU is reserved."""
_RESERVED = "DEMARCATE_RESERVED_GPU"
"""Tells a job's own processes which GPU it holds, as they would wait for it for ever."""
_POLL_SECONDS = 1.0
_MOST_THREADS = 16
"""Each holds the activations of its own batch."""
_held = ExitStack()


def pick_device(name: Device) -> torch.device:
    """The device that a `device` setting means on this machine. A GPU must first pass a trial."""
    if name == "cpu":
        return torch.device("cpu")
    if _RESERVED in os.environ:
        return torch.device("cuda", int(os.environ[_RESERVED]))
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        faults: dict[int, str] = {}
        if torch.cuda.is_available() and (index := _working_gpu(faults)) is not None:
            return torch.device("cuda", index)
    causes = [*faults.values(), *(str(warning.message) for warning in said), "torch does not find it"]
    cause = causes[0].strip().partition("\n")[0][:200] if torch.version.cuda else "torch is a CPU build"
    if not (found := cards()) and not faults:
        if name == "cuda":
            raise InputError(
                "device is cuda, but no NVIDIA GPU is visible here. Set device to auto, or run where "
                "nvidia-smi lists one and CUDA_VISIBLE_DEVICES does not hide it."
            )
        return torch.device("cpu")
    problem = (
        f"The GPU cannot be used ({cause}). {remedy(found, torch.version.cuda) if found else ''}".strip()
    )
    if name == "cuda":
        raise InputError(f"{problem} To go on without it, set device to cpu.")
    concern(f"{problem} The CPU was used instead.")
    return torch.device("cpu")


def _working_gpu(faults: dict[int, str]) -> int | None:
    """The first that passes the trial. A job waits for a free one, and holds it to its end."""
    slots = os.environ.get(_JOBS_PER_GPU)
    if slots is not None and not (slots.isdecimal() and int(slots)):
        raise InputError(f"{_JOBS_PER_GPU} is {slots!r}. Set it to a whole number from 1 up.")
    gpus = range(torch.cuda.device_count())
    for turn in count():
        for slot, index in product(range(int(slots or 1)), gpus):
            if index in faults:
                continue
            try:
                with ExitStack() as attempt:
                    if slots:
                        attempt.enter_context(_lock(index, slot))
                    _try_out(index)
                    _held.push(attempt.pop_all())
            except TimeoutError:
                continue
            except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
                faults[index] = str(error)
                continue
            if slots:
                os.environ[_RESERVED] = str(index)
            return index
        if len(faults) == len(gpus):
            break
        if not turn:
            print(f"Waiting for a GPU. {_JOBS_PER_GPU}=2 lets two jobs share one.", file=sys.stderr)
        time.sleep(_POLL_SECONDS)
    return None


def _lock(index: int, slot: int) -> AbstractContextManager[object]:
    from filelock import FileLock

    # A card's number depends on CUDA_VISIBLE_DEVICES, but its UUID is the same for every run.
    card = torch.cuda.get_device_properties(index).uuid
    return FileLock(Path(tempfile.gettempdir(), f"demarcate-{os.getuid()}-{card}-{slot}.lock"), timeout=0)


def _try_out(index: int) -> None:
    """Run kernels of torch, cuDNN and cuBLAS. Torch calls a card available even if it has none for it."""
    # Repeatable products need this, and cuBLAS reads it at its first use.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    ones = torch.ones(1, 1, 8, 8, device=torch.device("cuda", index))
    if (torch.conv2d(ones, ones[..., :3, :3]) @ ones[0, 0, :6]).mean().item() != 54:
        raise RuntimeError("it miscalculated a trial")


def in_torch_threads(
    work: Callable[[Piece], Result], pieces: Iterable[Piece], device: torch.device
) -> Iterator[Result]:
    """The results in order. On the CPU, a piece for each thread beats sharing out every operation."""
    if device.type == "cuda":
        yield from map(work, pieces)
        return
    before = torch.get_num_threads()
    # Threads that start from now on take this number too.
    torch.set_num_threads(1)
    try:
        yield from few_at_a_time(work, pieces, _MOST_THREADS)
    finally:
        torch.set_num_threads(before)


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
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)
        was_on = torch.are_deterministic_algorithms_enabled()
        only_warned = torch.is_deterministic_algorithms_warn_only_enabled()
        torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(was_on, warn_only=only_warned)
