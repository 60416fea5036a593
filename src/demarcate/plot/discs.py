"""Points as discs in one picture. matplotlib's own markers cost far more, above all in a PDF."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from PIL import Image

from demarcate.io.spatial.image import TissueImage

_PIXELS_AN_INCH = 330


@dataclass(frozen=True)
class Discs:
    """Worked out once for a set of points, and then coloured any number of times."""

    owners: NDArray[np.int32]
    """The point that each pixel shows, or -1."""
    background: NDArray[np.uint32]
    extent: tuple[float, float, float, float]
    """Left, right, bottom and top. y runs downward, as in an image and in vendors' positions."""

    @classmethod
    def of(
        cls, xy: NDArray[np.floating], width: float, inches: float, image: TissueImage | None = None
    ) -> Self:
        """`width` is a disc's, in the unit of `xy`, and `inches` the longer side of the picture."""
        low, high = frame_of(xy, width)
        pixel = float((high - low).max()) / (_PIXELS_AN_INCH * inches)
        size = np.ceil((high - low) / pixel).astype(int)
        (left, top), (right, bottom) = low, low + size * pixel
        radius = max(width / pixel / 2, 0.5)
        down, across = np.indices((2 * int(radius) + 1,) * 2) - int(radius)
        offsets = (down * size[0] + across)[np.hypot(down, across) <= radius]
        centres = ((xy - low) / pixel).astype(np.intp) @ [1, size[0]]
        owners = np.full(size.prod(), -1, np.int32)
        owners[centres[:, None] + offsets] = np.arange(len(xy), dtype=np.int32)[:, None]
        background = Image.new("RGB", tuple(size), "white")
        if image:
            # The stain is paled and coarse, as it shows only between the colours.
            pale = Image.fromarray(image.pale_overview)
            box = np.multiply((left, top, right, bottom), image.scale * pale.width / image.size[0])
            background = pale.transform(tuple(size), Image.Transform.EXTENT, tuple(box), fillcolor="white")
        packed = np.asarray(background.convert("RGBA")).view(np.uint32)[..., 0]
        return cls(owners.reshape(size[::-1]), packed, (left, right, bottom, top))

    def draw(self, axes: Axes, rgba: NDArray[np.uint8]) -> None:
        """`rgba` is (points, 4)."""
        packed = np.ascontiguousarray(rgba).view(np.uint32)[:, 0]
        picture = np.where(self.owners < 0, self.background, packed[self.owners])
        axes.imshow(picture[..., None].view(np.uint8), extent=self.extent, interpolation="none")


def frame_of(xy: NDArray[np.floating], width: float = 0) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The corners of the points, with a margin."""
    low, high = (np.array([limit(column) for column in xy.T], float) for limit in (np.min, np.max))
    margin = max(0.04 * float((high - low).max()), width, 1e-9)
    return low - margin, high + margin


def inches_of(axes: Axes) -> float:
    """The longer side of the cell that the panel has in its figure."""
    grid = axes.get_gridspec()
    assert grid is not None
    return round(
        float(np.divide(axes.figure.bbox.size, grid.get_geometry()[::-1]).max()) / axes.figure.dpi, 1
    )
