"""Spots and cells in their tissue, over the H&E where there is one."""

from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from demarcate.core.spatial_graph import rough_spacing
from demarcate.io.spatial.slices import Slice
from demarcate.plot.discs import Discs, frame_of, inches_of
from demarcate.plot.style import UNLABELLED, add_legend, add_scale_bar, new_figure, shortened

Positions = NDArray[np.floating]
MOST_SLICES = 12
_DISCS: WeakKeyDictionary[Slice, dict[float, Discs]] = WeakKeyDictionary()
VALUES = colormaps["viridis"].with_extremes(bad=UNLABELLED)


def some_slices(slices: Sequence[Slice], most: int = MOST_SLICES) -> list[Slice]:
    """At most `most`, evenly spread from the first to the last."""
    return [
        slices[index] for index in np.linspace(0, len(slices) - 1, min(most, len(slices))).round().astype(int)
    ]


def map_figure(
    slices: Sequence[Slice], xy: Positions, *, columns: int = 4, around: float = 0.3
) -> tuple[Figure, list[Axes]]:
    """A titled panel for each slice, shaped like the tissue, with inches `around` it for title and key."""
    sides = np.array([np.subtract(*frame_of(xy[part.rows, :2])) for part in dict.fromkeys(slices)])
    ratio = float(np.clip(np.median(sides[:, 0] / sides[:, 1]), 0.35, 3))
    columns = min(2 if ratio > 1.8 and columns == 4 else columns, len(slices))
    width = min(7.6 / columns, 3.8 * ratio**0.5, 3.1 * ratio if columns > 1 else 7.6)
    figure, panels = new_figure(len(slices), columns=columns, size=(max(width, 1.6), width / ratio + around))
    for axes, part in zip(panels, slices, strict=True):
        axes.set_title(shortened(part.title, 30))
    return figure, panels


def label_maps(
    slices: Sequence[Slice],
    xy: Positions,
    labels: Any,
    colour_of: Mapping[str, str],
    title: str,
) -> Figure:
    """Up to `MOST_SLICES` maps. `xy` and `labels` cover all rows, and those without a label are grey."""
    slices = some_slices(slices)
    figure, panels = map_figure(slices, xy)
    for axes, part in zip(panels, slices, strict=True):
        paint_labels(axes, part, xy, labels, colour_of)
    add_legend(figure, colour_of, title)
    return figure


def value_maps(
    slices: Sequence[Slice], xy: Positions, values: Any, title: str, limits: tuple[float, float]
) -> Figure:
    slices = some_slices(slices)
    figure, panels = map_figure(slices, xy)
    scales = [paint_values(axes, part, xy, values, limits) for axes, part in zip(panels, slices, strict=True)]
    figure.set_figwidth(figure.get_figwidth() + 0.9)
    figure.colorbar(scales[0], ax=panels, label=title, shrink=min(0.8, 3 / figure.get_figheight()))
    return figure


def paint_labels(axes: Axes, part: Slice, xy: Positions, labels: Any, colour_of: Mapping[str, str]) -> None:
    labels = pd.Categorical(labels)
    palette = to_rgba_array(
        [*(colour_of.get(str(name), UNLABELLED) for name in labels.categories), UNLABELLED]
    )
    _paint(axes, part, xy, (255 * palette).round().astype(np.uint8)[labels.codes[part.rows]])


def paint_values(
    axes: Axes, part: Slice, xy: Positions, values: Any, limits: tuple[float, float] | None = None
) -> ScalarMappable:
    """`xy` and `values` cover all rows. Returns the scale, for a colour bar."""
    shown = np.asarray(values)[part.rows]
    scale = ScalarMappable(Normalize(*(limits or limits_of(shown))), VALUES)
    _paint(axes, part, xy, scale.to_rgba(shown, bytes=True))
    return scale


def limits_of(values: NDArray[np.floating]) -> tuple[float, float]:
    """The ends of a colour scale, which a few extreme values do not stretch."""
    if not len(values := values[np.isfinite(values)]):
        return 0, 1
    low, high = np.quantile(values, [0.005, 0.995])
    return float(low), float(high if high > low else max(values.max(), low + 1e-6))


def add_colour_bar(axes: Axes, scale: ScalarMappable) -> None:
    """A small one below a map."""
    bar = axes.inset_axes((0.15, -0.06, 0.7, 0.04))
    axes.figure.colorbar(scale, cax=bar, orientation="horizontal", ticks=MaxNLocator(3))
    bar.tick_params(labelsize=7, length=2, pad=1)


def _paint(axes: Axes, part: Slice, xy: Positions, rgba: NDArray[np.uint8]) -> None:
    known, inches = _DISCS.setdefault(part, {}), inches_of(axes)
    if inches not in known:
        own = xy[part.rows, :2]
        known[inches] = Discs.of(
            own, drawn_width(own, part.grid) * (0.9 if part.image else 1), inches, part.image
        )
    known[inches].draw(axes, rgba)
    axes.set_axis_off()
    add_scale_bar(axes, part.um_per_unit)


def drawn_width(xy: Positions, grid: str | None) -> float:
    """The width to draw at: that of a spot, or enough for scattered cells to look like tissue."""
    return rough_spacing(xy) * (1 if grid else 1.4)
