"""Cohorts of 100 and 1,000 slides' features, and one slide, through every interface; and a second core."""

from benchmarks.bench import Bench
from benchmarks.hgsurvnet import scaling
from benchmarks.hgsurvnet.encoding import encode
from benchmarks.interfaces import profile
from demarcate.simulate.slides import write_large_slide

SLIDES = {"usual": 100, "large": 1000}
N_ENCODED = 256


def measure(bench: Bench) -> None:
    for name, n_slides in SLIDES.items():
        with scaling.simulated_cohort(bench, n_slides, 2000, seed=11) as block:
            profile(
                bench,
                name,
                block,
                imports="from demarcate import hgsurvnet",
                method=f"hgsurvnet('cohort/features', 'cohort/clinical.tsv', **{scaling.SETTINGS})",
            )
    scaling.run_size(bench, *scaling.SLIDES_AND_PATCHES[1], (1, 2))
    slide = bench.scratch / "slide.tiff"
    write_large_slide(slide, 100_000, 80_000, seed=11)
    for threads in (1, 2):
        encode(bench, "slide_to_features", slide, N_ENCODED, threads=threads)
    analyses = {"slide_features": {"n_patches": N_ENCODED}}
    profile(
        bench,
        "slide",
        {"samples": [{"sample": "slide", "path": slide}], "analyses": analyses},
        imports="import timm; from demarcate import slide_features",
        method=f"slide_features('slide.tiff', n_patches={N_ENCODED})",
    )
