"""The record that slide jobs keep of every slide, and gathering a cohort from those records."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from demarcate.errors import InputError, concern, examples
from demarcate.io.bundle import read_bundle, write_bundle
from demarcate.io.clinical.join import Cohort, join
from demarcate.io.clinical.read import read_clinical
from demarcate.io.sample import Clinical, Sample
from demarcate.io.slides.bag import Bag, link_or_copy, read_bag, write_bag
from demarcate.io.slides.listing import tcga_kind


@dataclass(frozen=True)
class SlideRecord:
    slide: str
    state: Literal["ready", "bad", "unwanted", "waiting"]
    reason: str = ""
    features: str = ""
    """The bag's file."""
    image: str = ""
    library: str = "OpenSlide"
    """What read the image."""
    mpp: float | None = None
    gdc: dict[str, str] | None = None
    """The manifest's row."""
    n_patches: int = 0
    n_features: int = 0
    encoder: str = ""
    precision: str = ""

    def holding(self, bag: Bag, file: Path) -> "SlideRecord":
        n_patches, n_features = bag.features.shape
        return replace(
            self,
            state="ready",
            features=str(file),
            n_patches=n_patches,
            n_features=n_features,
            encoder=bag.encoder,
            precision=bag.precision,
        )


def write_records(records: Iterable[SlideRecord], path: Path, folder: Path) -> None:
    """Files in `folder`, which is to lie beside `path` as features/, are noted by their place in it."""
    rows: list[dict[str, Any]] = [asdict(record) | {"is_beside": False} for record in records]
    for row in rows:
        if (file := Path(row["features"])).is_relative_to(folder):
            row |= {"features": str("features" / file.relative_to(folder)), "is_beside": True}
    write_bundle(path, slides=rows)


def read_records(path: Path) -> list[SlideRecord]:
    rows = read_bundle(path)["slides"]
    for row in rows:
        if row.pop("is_beside"):
            row["features"] = str(path.parent / row["features"])
    return [SlideRecord(**row) for row in rows]


@dataclass(frozen=True)
class Gathered:
    """A cohort's slides. Bags are read one at a time, as together they may not fit in memory."""

    slides: dict[str, SlideRecord]
    """The usable ones, in order of name."""
    left_out: dict[str, str]
    """The reason for each of the others."""
    encoder: str
    n_features: int

    def read(self, slide: str) -> Bag:
        record = self.slides[slide]
        image = Path(record.image) if record.image and Path(record.image).exists() else None
        return replace(read_bag(Path(record.features)), slide=slide, image=image)

    def save(self, folder: Path, provenance: Mapping[str, Any]) -> None:
        """Write <slide>.h5. Our own files are linked, and other tools' converted."""
        for slide, record in self.slides.items():
            if record.image:
                link_or_copy(Path(record.features), folder / f"{slide}.h5")
            else:
                made = json.dumps({**provenance, "inputs": [record.features]})
                write_bag(self.read(slide), folder / f"{slide}.h5", made)

    def table(self) -> pd.DataFrame:
        """A row a slide, those left out first."""
        rows = [(slide, 0, "", reason) for slide, reason in self.left_out.items()]
        rows += [(one.slide, one.n_patches, one.precision, "") for one in self.slides.values()]
        return pd.DataFrame(rows, columns=["slide", "patches", "precision", "left_out_because"])


def gather_bags(paths: Sequence[Path], *, skip_bad_slides: bool) -> Gathered:
    """Collect the slides of these files of records. Refuses bad slides, all at once, and mixed encoders."""
    records = [record for path in paths for record in read_records(path) if record.state != "waiting"]
    records.sort(key=lambda record: record.slide)
    ready = {record.slide: record for record in records if record.state == "ready"}
    bad = [record for record in records if record.state == "bad"]
    count = f"{len(bad)} of {len(bad) + len(ready)} slides cannot be used"
    if not ready or (bad and not skip_bad_slides):
        advice = ". The others' features are kept. Mend these, or set skip_bad_slides: true" if ready else ""
        raise InputError("\n".join([f"{count}{advice}:", *(f"  {one.slide}: {one.reason}" for one in bad)]))
    if bad:
        concern(f"{count} and were left out: {examples(record.slide for record in bad)}.")
    if lesser := [slide for slide in ready if tcga_kind(slide)[0]]:
        concern(
            f"{len(lesser)} TCGA slides are not diagnostic slides of a primary tumour: {examples(lesser)}."
        )
    slides_by_kind = defaultdict(list)
    for record in ready.values():
        slides_by_kind[record.encoder, record.n_features].append(record.slide)
    if len(slides_by_kind) > 1:
        kinds = [
            f"  {encoder or 'no encoder stated'}, {width} features: {examples(slides)} ({len(slides)} in all)"
            for (encoder, width), slides in slides_by_kind.items()
        ]
        raise InputError(
            "\n".join(["The slides' features come from different encoders. Use one for all:", *kinds])
        )
    left_out = {record.slide: record.reason for record in records if record.state != "ready"}
    return Gathered(ready, left_out, *next(iter(slides_by_kind)))


def gather_cohort(
    gathered: Gathered,
    clinical: Clinical | None,
    samples: Sequence[Sample],
    covariates: Sequence[str],
    *,
    outcomes: bool = True,
) -> Cohort:
    """Join the slides to their patients. `outcomes`: are they required?"""
    samples = samples or ([] if outcomes else [Sample(sample=slide) for slide in gathered.slides])
    table = read_clinical(clinical, samples, covariates, outcomes=outcomes)
    return join(gathered.slides, table, samples=samples, unusable=gathered.left_out, outcomes=outcomes)
