"""Slide to features, as whole processes, against an eager loop with the same network and patches."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.bench import SEEDS, Bench
from demarcate.core.encoders.files import fetch_encoder
from demarcate.core.encoders.precision import mean_cosine
from demarcate.io.slides.bag import Bag, read_bag
from demarcate.methods.hgsurvnet.slides.settings import DEFAULT_ENCODER
from demarcate.simulate.slides import write_large_slide

N_PATCHES = 600
_OURS = (
    "import sys, demarcate; from pathlib import Path; from demarcate.io.slides.bag import write_bag; "
    "(bag,) = demarcate.slide_features(sys.argv[1], mpp=0.5, n_patches=int(sys.argv[2])); "
    "write_bag(bag, Path('ours.h5'))"
)
# A CPU without VNNI and bf16 is imitated by holding the libraries to AVX2, and telling our encoder so.
_AVX2 = ["env", "ONEDNN_MAX_CPU_ISA=AVX2", "ATEN_CPU_CAPABILITY=avx2", "MKL_ENABLE_INSTRUCTIONS=AVX2"]
_TOLD = "import torch; torch.cpu._is_vnni_supported = torch.cpu._is_avx512_bf16_supported = lambda: False; "


def encode(bench: Bench, name: str, slide: Path, n_patches: int, *, seed: int = 0, avx2: bool = False) -> Bag:
    """Nothing in the encoding is random, so `seed` only numbers the runs."""
    fetch_encoder(DEFAULT_ENCODER)
    python = [*_AVX2, sys.executable, "-c", _TOLD + _OURS] if avx2 else [sys.executable, "-c", _OURS]
    bench.run(name, "demarcate", [*python, slide, n_patches], seed=seed)
    bag = read_bag(bench.scratch / "ours.h5")
    bench.record(name, "demarcate", "patches", len(bag.features), seed=seed, note=bag.precision)
    return bag


def measure(bench: Bench) -> None:
    write_large_slide(bench.scratch / "simulated.tiff", 30_000, 24_000)
    slides = {
        "slide_simulated": bench.scratch / "simulated.tiff",
        "slide_tcga_jpeg2000": bench.data / "slides/wsi/tcga-cr-7395-01a-01-ts1.svs",
    }
    for name, slide in slides.items():
        _compare(bench, name, slide, avx2=False)
        _compare(bench, f"{name}_avx2", slide, avx2=True)


def _compare(bench: Bench, name: str, slide: Path, *, avx2: bool) -> None:
    for seed in SEEDS:
        bag = encode(bench, name, slide, N_PATCHES, seed=seed, avx2=avx2)
    peer = [*(_AVX2 if avx2 else []), sys.executable, Path(__file__).with_name("peer_eager_loop.py")]
    weights = fetch_encoder(DEFAULT_ENCODER) / "model.safetensors"
    bench.run(name, "torchvision", [*peer, slide, "ours.h5", weights, "eager.npy"])
    cosine = mean_cosine(bag.features, np.load(bench.scratch / "eager.npy"))
    bench.record(name, "demarcate", "mean_cosine", cosine, note=bag.precision)
