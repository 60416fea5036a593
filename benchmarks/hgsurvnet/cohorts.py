"""The four TCGA cohorts of ready features."""

from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.configs import Block
from demarcate.io.archives import unpack

TUNING = ("tcga_gbm_hipt", "tcga_kirc_hipt")
CONFIRMATION = ("tcga_lusc_hipt", "tcga_brca_maps")


def cohort_files(bench: Bench, name: str) -> tuple[Path, Path]:
    """The folder of features, and the table of outcomes."""
    source, features = bench.data / "slides/cohorts", bench.scratch / name
    if not features.exists():
        unpack(source / f"{name}.tar.gz", features)
    return features, source / f"{name}.survival.tsv"


def cohort_block(slides: Path, outcomes: Path, **settings: object) -> Block:
    return {"slides": slides, "clinical": {"path": outcomes}, "analyses": {"hgsurvnet": settings}}
