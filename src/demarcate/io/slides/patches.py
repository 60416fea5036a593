"""The pixels behind a bag's features."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from demarcate.io.slides.bag import Bag
from demarcate.io.slides.image import open_slide


def read_patches(bag: Bag, rows: Iterable[int], pixels: int = 128) -> NDArray[np.uint8]:
    """The pictures of a bag's patches, (n, pixels, pixels, 3). The bag must have its `image`."""
    if bag.image is None or bag.coords is None or bag.patch_side is None:
        raise ValueError(f"the bag of {bag.slide} has no slide to read from")
    with open_slide(bag.image) as slide:
        return slide.patches(bag.coords[list(rows)], bag.patch_side, pixels)
