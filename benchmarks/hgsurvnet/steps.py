"""One slide, and a small and a large cohort's features with heat maps and prediction, by every interface."""

from benchmarks.bench import Bench
from benchmarks.hgsurvnet import scaling
from benchmarks.interfaces import profile
from demarcate.core.encoders.files import fetch_encoder
from demarcate.methods.hgsurvnet.slides.settings import DEFAULT_ENCODER
from demarcate.simulate.slides import write_large_slide

SLIDES_AND_PATCHES = {"usual": (60, 1000), "large": (250, 2000)}
_SETTINGS = scaling.SETTINGS | {"covariates": ["age"]}


def measure(bench: Bench) -> None:
    _profile_cohort(bench, "usual")
    _profile_cohort(bench, "large", launchers=["snakemake"], second_core=True)
    _profile_slide(bench)


def _profile_cohort(bench: Bench, name: str, **options) -> None:
    with scaling.simulated_cohort(bench, *SLIDES_AND_PATCHES[name], seed=11) as block:
        profile(
            bench,
            name,
            block | {"analyses": {"hgsurvnet": _SETTINGS | {"heat_maps": ["S0000"]}}},
            **options,
            imports="from demarcate import hgsurvnet, hgsurvnet_explain, pl",
            method=f"result = hgsurvnet('cohort/features', 'cohort/clinical.tsv', **{_SETTINGS})",
            saving="result.save_model('model.safetensors')",
            heat_map="from pathlib import Path; from demarcate.io.slides.bag import read_bag; "
            "bag = read_bag(Path('cohort/features/S0000.h5')); "
            "pl.heat_map(bag, hgsurvnet_explain(bag, result.model)).savefig('heat_map.png')",
        )
        profile(
            bench,
            f"{name}_prediction",
            block | {"analyses": {"hgsurvnet_predict": {"model": "model.safetensors"}}},
            **options | {"second_core": False},
            imports="from demarcate import hgsurvnet_predict",
            method="hgsurvnet_predict('cohort/features', 'model.safetensors', 'cohort/clinical.tsv')",
        )


def _profile_slide(bench: Bench) -> None:
    slide, analyses = bench.scratch / "slide.tiff", {"slide_features": {}}
    write_large_slide(slide, 100_000, 80_000, seed=11)
    fetch_encoder(DEFAULT_ENCODER)
    profile(
        bench,
        "slide",
        {"samples": [{"sample": "slide", "path": slide}], "analyses": analyses},
        second_core=True,
        imports="from demarcate import slide_features",
        method="slide_features('slide.tiff')",
    )
