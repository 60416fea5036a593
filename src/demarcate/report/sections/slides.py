"""The account of the slides, which `slide_features` and every survival report give."""

from pathlib import Path

import numpy as np

from demarcate.core.progress import progress
from demarcate.io.slides.records import Gathered
from demarcate.plot.slides import overlay, overlay_figure
from demarcate.report.summary import Summary

_OVERLAYS_SHOWN = 8


def show_features(summary: Summary, gathered: Gathered) -> None:
    n_slides, n_patches = len(gathered.slides), sum(one.n_patches for one in gathered.slides.values())
    summary.key_metrics = ["median_patches"]
    summary.headline = (
        f"{n_patches:,} patches of {n_slides:,} slide{'s' * (n_slides != 1)} are described by "
        f"{gathered.n_features:,} features each."
    )


def show_slides(summary: Summary, gathered: Gathered, overlays: Path, *, lead: bool = False) -> None:
    """Show slides.tsv and what was sampled, and save <slide>.jpg in `overlays`."""
    caption = "Every slide, with the patches taken from it or the reason why it was left out."
    summary.table("slides", gathered.table(), caption, qc=True)
    if not (encoded := [slide for slide, record in gathered.slides.items() if record.image]):
        return
    for slide in progress(encoded, "Overlays"):
        if picture := overlay(gathered.read(slide)):
            picture.save(overlays / f"{slide}.jpg", quality=80)
    encoded.sort(key=lambda slide: gathered.slides[slide].n_patches)
    places = np.linspace(0, len(encoded) - 1, min(len(encoded), _OVERLAYS_SHOWN)).astype(int)
    summary.figure(
        "sampling",
        overlay_figure([gathered.read(encoded[place]) for place in places]),
        "What was taken, from the slide with the fewest patches to that with the most. The folder overlays/ "
        "has every slide.",
        lead=lead,
        qc=not lead,
    )
