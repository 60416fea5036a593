"""C-index from the images alone: real cohorts with hospitals held out, and risk in the arrangement."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import demarcate
from benchmarks.bench import SEEDS, Bench
from benchmarks.hgsurvnet.cohorts import CONFIRMATION, TUNING, cohort_files
from demarcate.core.concordance import Concordance
from demarcate.core.folds import assign_folds
from demarcate.core.survival import Survival
from demarcate.io.clinical.join import join, patient_in_name
from demarcate.io.clinical.read import read_clinical
from demarcate.io.sample import Clinical
from demarcate.io.slides.bag import Bag, read_bag
from demarcate.io.slides.listing import find_slides
from demarcate.methods.hgsurvnet.cross_validation import CrossValidation
from demarcate.methods.hgsurvnet.settings import HGSurvNetSettings
from demarcate.simulate.slides import write_cohort

SMALL_ENCODING = {"encoder": "timm/resnet18.a1_in1k", "resnet_stages": 1, "patch_size": 32, "n_patches": 256}


def measure(bench: Bench) -> None:
    for name in (*TUNING, *CONFIRMATION):
        real_cohort(bench, name)
    arrangement(bench)
    for name in (TUNING[1], *CONFIRMATION):
        published_folds(bench, name)


def real_cohort(bench: Bench, name: str) -> None:
    first = _validation(*_real(bench, name), baselines=["ridge", "age"])
    note = "tuning" if name in TUNING else "confirmation"
    for seed in SEEDS:
        _record(bench, name, _redrawn(first, seed), note)


def published_folds(bench: Bench, name: str) -> None:
    """On the patients and the folds of PANTHER (Song et al. 2024), which share no site."""
    bags, table = _real(bench, name)
    published = pd.read_csv(bench.data / "slides/tables/panther_tcga_folds.tsv.gz", sep="\t", dtype=str)
    published = published.drop_duplicates("patient_id").set_index("patient_id")["fold"]
    kept = {slide: bag for slide, bag in bags.items() if patient_in_name(slide) in published}
    first = _validation(kept, table, baselines=["ridge"])
    validation = replace(first, folds=published[first.folds.index])
    _record(bench, f"{name}_panther", validation, "tuning" if name in TUNING else "confirmation")


def _real(bench: Bench, name: str) -> tuple[dict[str, Bag], Path]:
    features, table = cohort_files(bench, name)
    return {slide: read_bag(path) for slide, path in find_slides(features).items()}, table


def arrangement(bench: Bench) -> None:
    """From pixels. The slides hold the same tissue, and differ only in the direction of its stripes."""
    folder = bench.scratch / "arrangement"
    write_cohort(folder, 80, 0, risk_in="arrangement")
    bags = {bag.slide: bag for bag in demarcate.slide_features(folder / "slides", **SMALL_ENCODING)}
    for name, kind in (
        ("simulated_arrangement", "both"),
        ("simulated_arrangement_phenotype_only", "phenotype"),
    ):
        first = _validation(bags, folder / "clinical.tsv", hypergraph=kind, baselines=["ridge"])
        for seed in SEEDS:
            _record(bench, name, _redrawn(first, seed), "simulated")


def _validation(bags: dict[str, Bag], table: Path, **settings: Any) -> CrossValidation:
    cohort = join(bags, read_clinical(Clinical(path=table), (), ()))
    return CrossValidation.of(cohort, bags.__getitem__, HGSurvNetSettings(**settings), 0)


def _redrawn(validation: CrossValidation, seed: int) -> CrossValidation:
    """As `CrossValidation.of` gives it for another seed, without building the hypergraphs again."""
    folds = assign_folds(validation.cohort.patients, n_folds=None, split="site", seed=seed)
    return replace(validation, folds=folds, seed=seed)


def _record(bench: Bench, name: str, validation: CrossValidation, note: str) -> None:
    table, folds = validation.cohort.patients, validation.folds
    for model in validation.models:
        held_out = (validation.hold_out(model, fold, n) for n, fold in enumerate(sorted(folds.unique())))
        risk = pd.concat(pd.DataFrame(**one["risks"]) for one in held_out)["risk"][table.index].to_numpy()
        tool = "demarcate" if model == "hgsurvnet" else f"demarcate:{model}"
        for metric, sites in (("c_index", None), ("c_index_within_site", table["site"].to_numpy(str))):
            score = Concordance(risk, Survival.of(table), folds.to_numpy(str), sites)
            bench.record(name, tool, metric, score.mean, seed=validation.seed, note=note)
