"""One slide, cohorts of 100 and 1,000 slides' features, and prediction, through every interface."""

import demarcate
from benchmarks.bench import Bench
from benchmarks.configs import Block
from benchmarks.hgsurvnet import scaling
from benchmarks.hgsurvnet.encoding import encode
from benchmarks.interfaces import profile
from demarcate.simulate.slides import write_large_slide

N_PATCHES = 2000
N_ENCODED = 256


def measure(bench: Bench) -> None:
    with scaling.simulated_cohort(bench, 100, N_PATCHES, seed=11) as block:
        _profile_training(bench, "usual", block)
        _profile_prediction(bench, block)
    _profile_slide(bench)
    scaling.run_size(bench, *scaling.SLIDES_AND_PATCHES[1], (1, 2))
    with scaling.simulated_cohort(bench, 1000, N_PATCHES, seed=11) as block:
        _profile_training(bench, "large", block)


def _profile_training(bench: Bench, name: str, block: Block) -> None:
    method = f"hgsurvnet('cohort/features', 'cohort/clinical.tsv', **{scaling.SETTINGS})"
    profile(bench, name, block, imports="from demarcate import hgsurvnet", method=method)


def _profile_prediction(bench: Bench, block: Block) -> None:
    fitted = demarcate.hgsurvnet(block["slides"], block["clinical"], **{**scaling.SETTINGS, "epochs": 1})
    fitted.save_model(bench.scratch / "model.safetensors")
    profile(
        bench,
        "prediction",
        {**block, "analyses": {"hgsurvnet_predict": {"model": "model.safetensors"}}},
        imports="from demarcate import hgsurvnet_predict",
        method="hgsurvnet_predict('cohort/features', 'model.safetensors')",
    )


def _profile_slide(bench: Bench) -> None:
    slide, analyses = bench.scratch / "slide.tiff", {"slide_features": {"n_patches": N_ENCODED}}
    write_large_slide(slide, 100_000, 80_000, seed=11)
    for threads in (1, 2):
        encode(bench, "slide_to_features", slide, N_ENCODED, threads=threads)
    profile(
        bench,
        "slide",
        {"samples": [{"sample": "slide", "path": slide}], "analyses": analyses},
        imports="import torch; from demarcate import slide_features",
        method=f"slide_features('slide.tiff', n_patches={N_ENCODED})",
    )
