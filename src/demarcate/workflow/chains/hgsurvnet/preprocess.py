"""List a data set's slides, choose among TCGA's, and check ready features."""

from dataclasses import replace
from pathlib import Path

from demarcate.core.progress import progress
from demarcate.errors import InputError
from demarcate.io.archives import unpack
from demarcate.io.slides.bag import read_bag
from demarcate.io.slides.listing import (
    find_slides,
    is_archive,
    is_image,
    is_manifest,
    slide_name,
)
from demarcate.io.slides.manifest import local_copy, read_manifest
from demarcate.methods.hgsurvnet.slides.settings import SlideSettings
from demarcate.workflow.chains.hgsurvnet.gather import SlideRecord, write_records
from demarcate.workflow.job import Job


def run(job: Job[SlideSettings]) -> None:
    if "slides" in job.details:
        records = _listed(Path(job.details["slides"]), job.details.get("mpp"), job.out)
        unwanted = job.settings.unwanted(record.slide for record in records)
    else:
        records = [_waiting(one.sample, one.path, one.mpp) for one in job.samples if one.path]
        unwanted = job.details["unwanted"]
    left_out = [SlideRecord(slide, "unwanted", reason) for slide, reason in unwanted.items()]
    wanted = [record for record in records if record.slide not in unwanted]
    checked = [_checked(one, job.out) if one.features else one for one in progress(wanted, "Checking slides")]
    write_records(checked + left_out, job.out)


def _waiting(slide: str, path: Path, mpp: float | None) -> SlideRecord:
    if is_image(path):
        return SlideRecord(slide, "waiting", image=str(path), mpp=mpp)
    return SlideRecord(slide, "waiting", features=str(path))


def _listed(place: Path, mpp: float | None, out: Path) -> list[SlideRecord]:
    if is_manifest(place):
        return [
            SlideRecord(
                slide_name(Path(row["filename"])),
                "waiting",
                image=str(local_copy(row, place)),
                mpp=mpp,
                gdc=row,
            )
            for row in read_manifest(place)
        ]
    if not is_archive(place):
        return [_waiting(slide, path, mpp) for slide, path in find_slides(place).items()]
    unpack(place, out / "unpacked")
    try:
        found = find_slides(out / "unpacked")
    except InputError as error:
        raise InputError(str(error).replace(str(out / "unpacked"), str(place))) from None
    if any(map(is_image, found.values())):
        raise InputError(f"{place} holds slides, which cannot be read inside an archive. Unpack it first.")
    return [_waiting(slide, path, mpp) for slide, path in found.items()]


def _checked(record: SlideRecord, out: Path) -> SlideRecord:
    path = Path(record.features)
    shown = path.relative_to(out) if path.is_relative_to(out) else path.absolute()
    try:
        return record.holding(read_bag(path), shown)
    except InputError as error:
        return replace(record, state="bad", reason=str(error).replace(str(path), str(shown)))
