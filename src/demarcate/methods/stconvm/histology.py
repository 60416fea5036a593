"""Features of the H&E crop around each spot."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray
from scipy import ndimage

from demarcate.core.parallel import side_by_side
from demarcate.core.progress import progress
from demarcate.core.rows import Features, padded
from demarcate.errors import concern, examples
from demarcate.imports import collector_paused
from demarcate.io.batches import tissue_of
from demarcate.io.spatial.image import TissueImage, iter_spot_crops
from demarcate.io.spatial.slices import Slice, slices_of
from demarcate.methods.stconvm.graphs import spot_spacing
from demarcate.methods.stconvm.preprocess import expression_features, principal_components
from demarcate.methods.stconvm.settings import StconvmSettings

if TYPE_CHECKING:
    from demarcate.core.encoders.model import Encoder

_FEWEST_PIXELS = 16
"""Smaller crops are enlarged to this side, or the ResNet's strides would leave nothing to convolve."""


def expression_and_image(adata: AnnData, settings: StconvmSettings, seed: int) -> dict[str, Features]:
    """The features of both. Much of the expression's work keeps to one thread, so it runs beside the other.

    `image` is (spots, components). Slices that go without their image hold NaN; if all do, it has no columns.
    """
    slices, expression = slices_of(adata), partial(expression_features, adata, settings, seed)
    groups = [slices] if settings.joint else [[one] for one in slices]
    usable = [settings.use_image and _has_images(group) for group in groups]
    if not any(usable):
        return {"expression": expression(), "image": np.empty((adata.n_obs, 0), np.float32)}
    with collector_paused():
        from demarcate.core.devices import pick_device
        from demarcate.core.encoders.model import load_encoder

    encoder = load_encoder(
        settings.encoder, pick_device(settings.device), resnet_stages=settings.resnet_stages
    )
    image = partial(_image_features, adata, groups, usable, encoder, settings, seed)
    return side_by_side(expression=expression, image=image)


def _image_features(
    adata: AnnData,
    groups: list[list[Slice]],
    usable: list[bool],
    encoder: "Encoder",
    settings: StconvmSettings,
    seed: int,
) -> Features:
    tissue = tissue_of(adata, settings.batch_correction if settings.joint else "never")
    row_groups = [np.concatenate([one.rows for one in group]) for group in groups]
    blocks = [np.empty((len(rows), 0), np.float32) for rows in row_groups]
    for index in np.flatnonzero(usable):
        group, rows = groups[index], row_groups[index]
        views = [(one.image, tissue.positions[one.rows, :2]) for one in group if one.image]
        sides = [settings.crop_size * spot_spacing(xy) for _, xy in views]
        # One size for all slices, so that their features compare.
        native = min(side * image.scale for (image, _), side in zip(views, sides, strict=True))
        pixels = int(np.clip(round(native), _FEWEST_PIXELS, settings.crop_pixels))
        encoded = np.vstack(
            [
                _encoded_spots(encoder, image, xy, side, pixels, settings.image_views)
                for (image, xy), side in zip(views, sides, strict=True)
            ]
        )
        if np.ptp(encoded, axis=0).max() <= 1e-4 * np.abs(encoded).max():
            concern(
                f"The image of {group[0].title or 'the slice'} is blank under the spots and was not used."
            )
            continue
        blocks[index] = principal_components(encoded, settings.n_image_pcs, tissue.part(rows), seed)[0]
    return padded(row_groups, blocks)


def _has_images(group: list[Slice]) -> bool:
    lacking = [one.title or "the slice" for one in group if one.image is None]
    if lacking:
        others = ", in all slices of the joint run" if len(lacking) < len(group) else ""
        concern(f"No image was found for {examples(lacking)}: STConVM ran without histology{others}.")
    return not lacking


def _encoded_spots(
    encoder: "Encoder", image: TissueImage, xy: NDArray[np.floating], side: float, pixels: int, n_views: int
) -> Features:
    from demarcate.core.devices import in_torch_threads

    order, step = [], encoder.batch_size(pixels)

    def batches() -> Iterator[NDArray[np.uint8]]:
        for rows, crops in progress(iter_spot_crops(image, xy, side, pixels), "Encoding bands of the image"):
            order.append(rows)
            yield from np.split(crops, range(step, len(crops), step))

    def encoded(crops: NDArray[np.uint8]) -> Features:
        return np.mean([encoder(augmented(crops, view)) for view in range(n_views)], axis=0)

    blocks = list(in_torch_threads(encoded, batches(), encoder.device))
    return np.vstack(blocks)[np.argsort(np.concatenate(order))]


def augmented(crops: NDArray[np.uint8], view: int) -> NDArray[np.uint8]:
    """View 0 is the crop itself. Each next one turns a quarter, odd ones are sharpened, 4 to 7 mirrored."""
    turned = np.rot90(crops if view < 4 else crops[:, ::-1], view, axes=(1, 2))
    if view % 2:
        values = turned.astype(np.float32)
        turned = np.clip(2 * values - ndimage.uniform_filter(values, (1, 3, 3, 1)), 0, 255).round()
    return np.ascontiguousarray(turned, dtype=np.uint8)
