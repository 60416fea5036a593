"""Painting a map of tissue kinds as an H&E slide, and writing it as a pyramidal Aperio or TIFF file."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import tifffile
from imagecodecs import jpeg8_encode
from numpy.typing import NDArray
from scipy import ndimage

GLASS, STROMA, TUMOUR, INK = range(4)
_TILE = 256
_TEXTURE = 1024


@cache
def _textures(downsample: int) -> NDArray[np.uint8]:
    """A square of each kind that repeats without seams, (kinds, side, side, 3), at 0.5 µm a pixel."""
    if downsample > 1:
        side = max(1, _TEXTURE // downsample)
        small = _textures(1).reshape(4, side, _TEXTURE // side, side, -1, 3).mean((2, 4)).astype(np.uint8)
        return np.tile(small, (1, max(1, _TILE // side), max(1, _TILE // side), 1))
    rng = np.random.default_rng(0)

    def noise(*sigma: float) -> NDArray[np.float32]:
        field = ndimage.gaussian_filter(
            rng.standard_normal((_TEXTURE, _TEXTURE), np.float32), sigma, mode="wrap"
        )
        return field[..., np.newaxis] / field.std()

    def stained(fibres: NDArray[np.float32], eosin: float, nuclei_above: float) -> NDArray[np.float64]:
        nuclei = np.clip(3 * (noise(3.5, 3.5) - nuclei_above), 0, 1)
        density = np.clip(eosin + 0.25 * fibres, 0.05, None) * [0.25, 1, 0.5] + nuclei * [0.75, 0.9, 0.4]
        return 243 * np.exp(-density)

    flat = np.ones((_TEXTURE, _TEXTURE, 1))
    kinds = [
        flat * [243, 243, 243],
        stained(noise(1.5, 8), 0.5, 2),
        stained(noise(2, 2), 0.6, 0.2),
        flat * [60, 160, 130],
    ]
    return np.array(kinds).astype(np.uint8)


def write_slide(
    path: Path, kinds: NDArray[np.uint8], cell: int, *, mpp: float | None = 0.5, sparse: bool = False
) -> None:
    """Each entry of `kinds` becomes `cell` pixels square.

    A `sparse` file leaves out tiles of bare glass. It is a generic TIFF, because OpenSlide takes an Aperio
    file's missing tiles for damage and redraws every level above them.
    """
    height, width = kinds.shape[0] * cell, kinds.shape[1] * cell
    description = f"Aperio (simulated by Demarcate)\n{width}x{height}" + (f"|MPP = {mpp}" if mpp else "")
    downsamples = [1, *(4**level for level in range(1, 5) if min(width, height) // 4**level >= _TILE)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with tifffile.TiffWriter(path) as tiff:
        for downsample in downsamples:
            shape = (height // downsample, width // downsample)
            tiff.write(
                _tiles(kinds, cell, downsample, shape, sparse),
                shape=(*shape, 3),
                dtype=np.uint8,
                tile=(_TILE, _TILE),
                compression="jpeg",
                photometric="ycbcr",
                subsampling=(2, 2),
                description=None if sparse else description,
                subfiletype=int(sparse and downsample > 1),
                **(
                    {"resolution": (1e4 / mpp / downsample,) * 2, "resolutionunit": "CENTIMETER"}
                    if sparse and mpp
                    else {}
                ),
                metadata=None,
            )


def _tiles(
    kinds: NDArray[np.uint8], cell: int, downsample: int, shape: tuple[int, int], sparse: bool
) -> Iterator[bytes]:
    textures = _textures(downsample)
    encoded: dict[tuple[int, int, bytes], bytes] = {}
    for top in range(0, shape[0], _TILE):
        rows = kinds[np.minimum(np.arange(top, top + _TILE) * downsample // cell, len(kinds) - 1)]
        for left in range(0, shape[1], _TILE):
            columns = np.minimum(np.arange(left, left + _TILE) * downsample // cell, kinds.shape[1] - 1)
            cells = rows[:, columns[0] : columns[-1] + 1]
            if sparse and (top or left) and not cells.any():
                yield b""
                continue
            y, x = top % textures.shape[1], left % textures.shape[1]
            if (key := (y, x, cells.tobytes())) not in encoded:
                choices = textures[:, y : y + _TILE, x : x + _TILE]
                tile = np.take_along_axis(choices, rows[:, columns][np.newaxis, ..., np.newaxis], axis=0)[0]
                encoded[key] = bytes(jpeg8_encode(np.ascontiguousarray(tile), level=80, subsampling="420"))
            yield encoded[key]
