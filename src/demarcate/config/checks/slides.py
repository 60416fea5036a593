"""What `demarcate check` can tell about slides in seconds."""

from typing import Any

from demarcate.config.analysis import Analysis
from demarcate.config.checks.findings import Findings
from demarcate.config.slides import slides_of
from demarcate.core.names import span
from demarcate.errors import InputError, examples
from demarcate.io.sample import Sample
from demarcate.io.slides.bag import read_bag
from demarcate.io.slides.image import open_slide
from demarcate.io.slides.listing import is_archive, is_image, is_manifest
from demarcate.io.slides.manifest import read_manifest
from demarcate.methods.hgsurvnet.slides.encoding import patch_geometry

_FEATURE_BYTES_READ = 500e6


def check_slides(analysis: Analysis[Any], findings: Findings) -> None:
    """Open every slide, and read as many feature files as a few seconds allow."""
    place = analysis.slides
    with findings.noted():
        if place and is_archive(place):
            findings.state("Slides", f"in the archive {place.name}, which only the run opens")
        elif place and is_manifest(place):
            findings.state("Slides", f"{len(read_manifest(place)):,} in the GDC manifest {place.name}")
        else:
            _check_files(slides_of(analysis), analysis.settings, findings)


def _check_files(slides: list[Sample], settings: Any, findings: Findings) -> None:
    unwanted = settings.unwanted(one.sample for one in slides)
    wanted = {one.sample: (one.path, one.mpp) for one in slides if one.path and one.sample not in unwanted}
    scales, shapes, bytes_read = [], [], 0
    for path, mpp in wanted.values():
        try:
            if is_image(path):
                with open_slide(path) as slide:
                    scales.append(patch_geometry(slide, mpp, settings)[0])
            elif bytes_read < _FEATURE_BYTES_READ:
                features = read_bag(path).features
                shapes.append(features.shape)
                bytes_read += features.nbytes
        except InputError as error:
            (findings.concerns if settings.skip_bad_slides else findings.lines).append(str(error))
    reading = f"{len(wanted):,} ({examples(wanted)})"
    if scales:
        reading += f", scanned at {span(scales, '.3g')} µm a pixel"
    if shapes:
        patches, widths = zip(*shapes, strict=True)
        reading += f", as ready features: {span(patches, ',')} patches of {span(widths, ',')} values"
    findings.state("Slides", reading)
    if unwanted:
        findings.state("Left out by tcga_slides", f"{len(unwanted):,} ({examples(unwanted)})")
