"""Finding H&E-stained tissue in a thumbnail.

Both dyes absorb green most, however pale the section. Glass, dust and shadows absorb all colours alike,
and blue and green ink absorb red. So hue decides, not a threshold on brightness, which would take ink
and lose pale fragments that lie beside dark ones.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

# All in optical density (natural logarithm) against the glass.
_LEAST_STAIN = 0.035
_RED_INK = 0.47
_BLACK_INK = 1.1
_BLACK_INK_EDGE = 0.65
_OPAQUE = 1.5


def find_tissue(thumbnail: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Which pixels of an RGB thumbnail, at about 5 to 30 µm a pixel, are tissue that no ink covers."""
    smooth = ndimage.gaussian_filter(thumbnail, (1, 1, 0), output=np.float32)
    density = np.log(_glass_colour(thumbnail) / np.maximum(smooth, 1))
    red, green, blue = np.moveaxis(density, 2, 0)
    stained = (green - (red + blue) / 2 > _LEAST_STAIN) & (green > red) & (green > blue)
    if not stained.any():
        return stained
    # Red ink absorbs blue nearly as it does green. Some laboratories' eosin comes close, so the limit
    # rises when even the bluest tissue is red.
    redness = (blue - red) / np.maximum(green, 0.25)
    limit = np.clip(np.quantile(redness[stained], 0.1) + 0.15, _RED_INK, 0.7)
    red_ink = ndimage.binary_opening((redness > limit) & (green > 0.2), np.ones((3, 3)))
    # Over tissue, a stroke is sure only where it is thick, and is followed from there.
    red_ink = ndimage.binary_dilation(red_ink, iterations=8, mask=(redness > limit - 0.1) & (green > 0.8))
    grey = density.min(axis=2)
    is_dull = grey > np.minimum(0.62 * green, _OPAQUE)
    black_ink = ndimage.binary_opening((grey > _BLACK_INK) & is_dull, np.ones((2, 2)))
    black_ink = ndimage.binary_dilation(black_ink, iterations=20, mask=(grey > _BLACK_INK_EDGE) & is_dull)
    cool_ink = red - green > 0.1
    # The blurred rim of a stroke passes for stain.
    ink = ndimage.binary_dilation(red_ink | black_ink | cool_ink, iterations=2)
    return ndimage.binary_opening(stained & ~ink, np.ones((3, 3)))


def _glass_colour(thumbnail: NDArray[np.uint8]) -> NDArray[np.float32]:
    pixels = thumbnail[::2, ::2].reshape(-1, 3)
    darkest, lightest = pixels.min(axis=1), pixels.max(axis=1)
    # Pure white is what the scanner skipped.
    bright = pixels[(darkest > 190) & (darkest < 254) & (lightest - darkest < 12)]
    is_seen = len(bright) > 0.02 * len(pixels)
    return (np.median(bright, axis=0) if is_seen else np.full(3, 255)).astype(np.float32)
