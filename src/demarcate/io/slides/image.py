"""Reading a whole-slide image through OpenSlide, at a true scale and in bounded memory."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from openslide import OpenSlide, OpenSlideError
from PIL import Image

from demarcate.errors import InputError
from demarcate.io.slides.tiff import TiffSlide, needs_tifffile

MAX_SIDE = 1_000_000
# Software that knows no scale writes a printer's: 72 dpi is 353 µm a pixel.
_BELIEVABLE_MPP = (0.05, 9.0)
_BLOCK = 2048


class BadSlide(InputError):
    """A fault of one slide, which need not stop the work on others."""


@dataclass(frozen=True)
class Slide:
    path: Path
    reader: OpenSlide | TiffSlide

    @property
    def library(self) -> str:
        return "tifffile" if isinstance(self.reader, TiffSlide) else "OpenSlide"

    @property
    def size(self) -> tuple[int, int]:
        return self.reader.dimensions

    @property
    def origin(self) -> tuple[int, int]:
        """Where the scanned area begins, in level-0 pixels. QuPath counts from here."""
        x, y = (int(self.reader.properties.get(f"openslide.bounds-{axis}", 0)) for axis in "xy")
        return x, y

    def mpp(self, given: float | None) -> float:
        """µm per level-0 pixel: the slide's own if it is believable, else the given one."""
        x, y = (float(self.reader.properties.get(f"openslide.mpp-{axis}", "nan")) for axis in "xy")
        least, most = _BELIEVABLE_MPP
        if least <= x <= most and not abs(y / x - 1) > 0.05:
            return x
        if given is not None and least <= given <= most:
            return given
        if given is not None:
            raise BadSlide(f"{self.path}: mpp is {given:g}. Give µm per pixel, from {least} to {most:g}.")
        stated = "no µm per pixel" if math.isnan(x) else f"an unbelievable {x:.4g} × {y:.4g} µm per pixel"
        raise BadSlide(
            f"{self.path} states {stated}. Give it in the sample sheet's `mpp` column, or as `mpp` for the "
            "data set: about 0.5 for a 20× scan and 0.25 for 40×."
        )

    def region(self, x: int, y: int, extent: tuple[float, float], size: tuple[int, int]) -> NDArray[np.uint8]:
        """The level-0 rectangle at (x, y) of `extent`, as RGB of `size` pixels."""
        # Downsamples such as 4.0003 are meant as 4.
        level = self.reader.get_best_level_for_downsample(1.02 * extent[0] / size[0])
        width, height = (max(1, round(side / self.reader.level_downsamples[level])) for side in extent)
        scanned = self.reader.read_region((x, y), level, (width, height))
        # What the scanner skipped is transparent, and would otherwise turn black.
        image = Image.new("RGB", scanned.size, "white")
        image.paste(scanned, mask=scanned)
        return np.asarray(image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2))

    def patches(self, coords: Iterable[NDArray[np.integer]], side: float, pixels: int) -> NDArray[np.uint8]:
        """(n, pixels, pixels, 3), from squares of `side` level-0 pixels with these top-left corners."""
        return np.stack([self.region(int(x), int(y), (side, side), (pixels, pixels)) for x, y in coords])

    def thumbnail(self, downsample: float) -> NDArray[np.uint8]:
        """The whole slide, read in blocks, as even its smallest level may not fit in memory."""
        width, height = (max(1, round(side / downsample)) for side in self.size)
        across, down = self.size[0] / width, self.size[1] / height
        level = self.reader.get_best_level_for_downsample(across)
        step = max(1, int(_BLOCK * self.reader.level_downsamples[level] / across))
        whole = np.empty((height, width, 3), np.uint8)
        for top in range(0, height, step):
            for left in range(0, width, step):
                w, h = min(step, width - left), min(step, height - top)
                block = self.region(round(left * across), round(top * down), (w * across, h * down), (w, h))
                whole[top : top + h, left : left + w] = block
        return whole


@contextmanager
def open_slide(path: Path) -> Iterator[Slide]:
    """A failure to open the slide, or to read it within the block, becomes a `BadSlide`."""
    try:
        reader = TiffSlide(path) if needs_tifffile(path) else OpenSlide(path)
        with closing(reader):
            if max(reader.dimensions) > MAX_SIDE:
                raise BadSlide(f"{path} is more than {MAX_SIDE:,} pixels across. Crop it.")
            yield Slide(path, reader)
    except OpenSlideError as error:
        raise BadSlide(
            f"{path} is broken or is not a slide that can be read ({error}). Copy it again, or save it "
            "as a tiled TIFF."
        ) from None


def dicom_series(path: Path) -> str | None:
    try:
        with open_slide(path) as slide:
            return slide.reader.properties.get("dicom.SeriesInstanceUID")
    except BadSlide:
        return None


def fingerprint(path: Path) -> str:
    """A key from the file's size and 64 blocks across it. It survives copying, and reads only 4 MB."""
    try:
        size = path.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        # OpenSlide sees neither the scale nor the pyramid of these, so its features of them are not ours.
        digest.update(b"tifffile" * needs_tifffile(path))
        with path.open("rb") as file:
            for start in np.linspace(0, max(size - 65536, 0), 64):
                file.seek(int(start))
                digest.update(file.read(65536))
    except OSError as error:
        raise BadSlide(f"{path} cannot be opened ({error.strerror}). Check the file.") from None
    return digest.hexdigest()
