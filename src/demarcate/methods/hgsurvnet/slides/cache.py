"""Encoding many slides. Features are cached, and a bad slide is recorded without stopping the rest."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from demarcate.core.progress import progress
from demarcate.errors import InputError, concern, examples
from demarcate.io.gdc import streamed
from demarcate.io.slides.bag import FORMAT_VERSION, link_or_copy, read_bag, write_bag
from demarcate.io.slides.image import BadSlide, fingerprint, open_slide
from demarcate.io.slides.records import SlideRecord
from demarcate.io.transfer import DownloadFailed
from demarcate.methods.hgsurvnet.slides.encoding import SlideEncoder
from demarcate.methods.hgsurvnet.slides.settings import SlideSettings

_MOST_FAILED_DOWNLOADS = 3


def encode_slides(
    waiting: Sequence[SlideRecord],
    settings: SlideSettings,
    folder: Path,
    cache: Path,
    provenance: Mapping[str, Any],
) -> list[SlideRecord]:
    """Put each slide's features into `folder`. Only those that `cache` lacks are computed."""
    records, unreached = [], []
    if waiting:
        encoder = SlideEncoder(settings)
        for number, record in enumerate(progress(waiting, "Slides")):
            try:
                records.append(_encoded(record, folder / f"{number}.h5", encoder, cache, provenance))
            except BadSlide as error:
                records.append(replace(record, state="bad", reason=str(error)))
            except DownloadFailed as error:
                unreached.append(str(error))
                if len(unreached) == _MOST_FAILED_DOWNLOADS:
                    break
    # A download may succeed next time, so the job must not count as done.
    if unreached:
        raise InputError("\n".join(unreached))
    ready = [record for record in records if record.state == "ready" and record.mpp]
    if coarse := [one.slide for one in ready if (one.mpp or 0) > 1.25 * settings.patch_mpp]:
        concern(f"Scanned more coarsely than patch_mpp, so their patches are enlarged: {examples(coarse)}.")
    return records


def _encoded(
    record: SlideRecord, file: Path, encoder: SlideEncoder, cache: Path, provenance: Mapping[str, Any]
) -> SlideRecord:
    settings = encoder.settings
    identity = record.gdc["md5"] if record.gdc else fingerprint(Path(record.image))
    # Features are too dear to follow the code, so their key must stay the same from release to release.
    recipe = [FORMAT_VERSION, encoder.description, settings.sampling, settings.n_patches, settings.precision]
    key = hashlib.sha256(json.dumps([identity, record.mpp, recipe]).encode()).hexdigest()[:16]
    made = json.dumps({**provenance, "inputs": {record.image: identity}}, default=str)
    if not (cached := cache / f"{key}.h5").exists():
        with _at_hand(record, cached.with_suffix(".download")) as path:
            bag = encoder.encode(path, record.slide, record.mpp)
        write_bag(bag, cached, made)
    bag = read_bag(cached)
    if not record.gdc:
        with open_slide(Path(record.image)) as slide:
            record = replace(record, library=slide.library)
            # Version 0.1 stored no origin.
            if slide.origin != bag.origin:
                write_bag(replace(bag, origin=slide.origin), cached, made)
    if record.mpp and bag.mpp and abs(record.mpp / bag.mpp - 1) > 0.1:
        concern(f"{record.slide} states {bag.mpp:.3g} µm per pixel, which was used, not mpp: {record.mpp:g}.")
    link_or_copy(cached, file)
    return replace(record.holding(bag, file), mpp=bag.mpp)


@contextmanager
def _at_hand(record: SlideRecord, scratch: Path) -> Iterator[Path]:
    """The slide's file. One from a manifest that is not on disk is downloaded, and deleted after use."""
    if record.gdc is None or Path(record.image).exists():
        yield Path(record.image)
        return
    with streamed(record.gdc, scratch) as path:
        yield path
