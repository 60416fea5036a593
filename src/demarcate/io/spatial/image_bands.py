"""Images as bands of rows, so that a TIFF of any size passes through little memory."""

import gzip
import math
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageFile, JpegImagePlugin, PngImagePlugin

from demarcate.errors import InputError

Pixels = NDArray[np.uint8]
MAX_DECODED_PIXELS = 600_000_000
"""For PNG and JPEG, which cannot be decoded in parts."""
_BAND_ROWS = 256


@dataclass(frozen=True)
class Bands:
    width: int
    height: int
    read: Callable[[], Iterator[Pixels]]
    """From the top: (rows, width, 3)."""


def open_bands(source: Path | NDArray[Any], key: str | None, shrink: float) -> Bands:
    """Read the header only. Where the format allows, the bands are up to `shrink` times smaller."""
    if not isinstance(source, Path):
        return _array_bands(source)
    with _explaining_unreadable(source):
        if key is not None:
            import h5py

            with h5py.File(source) as file:
                return _array_bands(file[key][()])
        with source.open("rb") as file:
            is_tiff = file.read(2) in (b"II", b"MM")
        return _tiff_bands(source, shrink) if is_tiff else _picture_bands(source, shrink)


@contextmanager
def _explaining_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        SyntaxError,
        ValueError,
        RuntimeError,
        IndexError,
        struct.error,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path} cannot be read as an image ({error}). Give a whole PNG, JPEG or TIFF file."
        ) from None


def _as_rgb(pixels: NDArray[Any]) -> Pixels:
    if pixels.dtype.kind == "f":
        pixels = np.rint(np.clip(pixels, 0, 1) * 255)
    elif pixels.dtype == np.uint16:
        pixels = pixels >> 8
    pixels = np.atleast_3d(pixels.astype(np.uint8, copy=False))
    return pixels[..., :3] if pixels.shape[2] >= 3 else np.repeat(pixels[..., :1], 3, axis=2)


def _array_bands(pixels: NDArray[Any]) -> Bands:
    if pixels.dtype.kind == "f" and pixels.max() > 1.5:
        pixels = pixels / 255

    def read() -> Iterator[Pixels]:
        return (_as_rgb(pixels[top : top + _BAND_ROWS]) for top in range(0, len(pixels), _BAND_ROWS))

    return Bands(pixels.shape[1], pixels.shape[0], read)


@contextmanager
def _picture(path: Path, shrink: float) -> Iterator[ImageFile.ImageFile]:
    opener: Callable[..., Any] = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        is_jpeg = file.read(2) == b"\xff\xd8"
        file.seek(0)
        # Image.open would take a scanned section for a decompression bomb; our own limit stands in.
        picture = (JpegImagePlugin.JpegImageFile if is_jpeg else PngImagePlugin.PngImageFile)(file)
        picture.draft("RGB", (math.ceil(picture.width / shrink), math.ceil(picture.height / shrink)))
        yield picture


def _picture_bands(path: Path, shrink: float) -> Bands:
    shrink = max(shrink, 1)
    with _picture(path, shrink) as header:
        width, height = header.size

    def read() -> Iterator[Pixels]:
        if width * height > MAX_DECODED_PIXELS:
            raise InputError(
                f"{path} has {width:,} × {height:,} pixels, too many to hold. Save it as a TIFF."
            )
        with _explaining_unreadable(path), _picture(path, shrink) as picture:
            for top in range(0, height, _BAND_ROWS):
                band = picture.crop((0, top, width, min(top + _BAND_ROWS, height)))
                yield _as_rgb(np.asarray(band if band.mode == "I;16" else band.convert("RGB")))

    return Bands(width, height, read)


def _tiff_bands(path: Path, shrink: float) -> Bands:
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        sizes = [(level.keyframe.imagewidth, level.keyframe.imagelength) for level in tiff.series[0].levels]
    level = max(
        index for index, (width, _) in enumerate(sizes) if sizes[0][0] / width <= max(shrink, 1) * 1.01
    )

    def read() -> Iterator[Pixels]:
        with _explaining_unreadable(path), tifffile.TiffFile(path) as tiff:
            page = tiff.series[0].levels[level].keyframe
            yield from map(_as_rgb, _page_bands(tiff, page))

    return Bands(*sizes[level], read)


def _page_bands(tiff: Any, page: Any) -> Iterator[NDArray[Any]]:
    planes, _, height, width, channels = page.shaped
    if page.is_final and planes == 1:
        # An uncompressed image may be a single strip.
        tiff.filehandle.seek(page.dataoffsets[0])
        for top in range(0, height, _BAND_ROWS):
            count = min(_BAND_ROWS, height - top) * width * channels
            values = tiff.filehandle.read_array(tiff.byteorder + page.dtype.char, count)
            yield values.reshape(-1, width, channels)
        return
    across = math.ceil(width / page.tilewidth) if page.is_tiled else 1
    rows = page.tilelength if page.is_tiled else page.rowsperstrip
    down, together = math.ceil(height / rows), max(1, _BAND_ROWS // rows)
    for first in range(0, down, together):
        last = min(first + together, down)
        band = np.zeros((planes, min(last * rows, height) - first * rows, width, channels), page.dtype)
        for plane in range(planes):
            for index in range((plane * down + first) * across, (plane * down + last) * across):
                tiff.filehandle.seek(page.dataoffsets[index])
                encoded = tiff.filehandle.read(page.databytecounts[index]) or None
                piece, (_, _, y, x, _), _ = page.decode(encoded, index, jpegtables=page.jpegtables)
                if piece is not None:
                    place = band[plane, y - first * rows :, x:][: piece.shape[1], : piece.shape[2]]
                    place[:] = piece[0, : place.shape[0], : place.shape[1]]
        yield np.concatenate(list(band), axis=2)
