"""From a slide's pixels to its bag of features."""

import io
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from demarcate.core.encoders.files import fetch_encoder, recipe_of, weights_digest
from demarcate.core.parallel import few_at_a_time
from demarcate.core.progress import progress
from demarcate.io.slides.bag import Bag
from demarcate.io.slides.image import BadSlide, Slide, open_slide
from demarcate.methods.hgsurvnet.slides.sampling import sample_patches
from demarcate.methods.hgsurvnet.slides.settings import SlideSettings
from demarcate.methods.hgsurvnet.slides.tissue import find_tissue

if TYPE_CHECKING:
    from demarcate.core.encoders.model import Encoder

_MOST_ENLARGEMENT = 2.2
_MASK_UM_PER_PIXEL = 8
_MASK_PIXELS = 2048
_THUMBNAIL_PIXELS = 1024
_MOST_READERS = 8
# With fewer, trying a faster precision costs more than it saves.
_LEAST_PATCHES_FOR_TRIAL = 64


class SlideEncoder:
    """Encodes slides one by one. Nothing that it learns from one slide bears on the next."""

    def __init__(self, settings: SlideSettings) -> None:
        self.settings = settings
        # Where the model is kept does not bear on its features, so only its weights name it.
        parts = [f"weights {weights_digest(fetch_encoder(settings.encoder))}"]
        if recipe := recipe_of(settings.encoder):
            parts += recipe.remarks(settings.patch_pixels())
        if (stages := settings.stages_used()) < 4:
            parts.append(f"to ResNet stage {stages}")
        self.description = ", ".join(
            [*parts, f"{settings.patch_pixels()} px at {settings.patch_mpp:g} µm/px"]
        )

    @cached_property
    def encoder(self) -> "Encoder":
        """Loaded on first use, which never comes when all features are cached."""
        from demarcate.core.devices import pick_device
        from demarcate.core.encoders.model import load_encoder

        settings = self.settings
        return load_encoder(
            settings.encoder, pick_device(settings.device), resnet_stages=settings.stages_used()
        )

    def encode(self, path: Path, name: str, given_mpp: float | None) -> Bag:
        settings = self.settings
        with open_slide(path) as slide:
            mpp, side = patch_geometry(slide, given_mpp, settings)
            thumbnail = slide.thumbnail(max(_MASK_UM_PER_PIXEL / mpp, max(slide.size) / _MASK_PIXELS))
            tissue = find_tissue(thumbnail)
            coords, rings = sample_patches(
                tissue, slide.size, side, n_patches=settings.n_patches, sampling=settings.sampling
            )
            if not len(coords):
                raise BadSlide(
                    f"{path} shows too little H&E-stained tissue for one patch with sampling: "
                    f"{settings.sampling}. Check the scan."
                )
            features, precision = self._features(slide, coords, side, name)
            return Bag(
                slide=name,
                features=features,
                coords=coords,
                rings=rings,
                patch_side=side,
                mpp=mpp,
                encoder=self.description,
                model=settings.encoder,
                precision=precision,
                slide_size=slide.size,
                origin=slide.origin,
                thumbnail=_as_jpeg(thumbnail),
                tissue=tissue,
                image=path,
            )

    def _features(
        self, slide: Slide, coords: NDArray[np.int64], side: int, name: str
    ) -> tuple[NDArray[np.float32], str]:
        """In the fastest precision that passes a trial before the work and spot checks after it."""
        from demarcate.core.devices import in_torch_threads
        from demarcate.core.encoders.precision import N_TRIAL_IMAGES, fastest_faithful, keeps_promise

        pixels = self.settings.patch_pixels()
        read = partial(slide.patches, side=side, pixels=pixels)

        def encoded(encoder: "Encoder", corners: NDArray[np.int64]) -> NDArray[np.float32]:
            step = encoder.batch_size(pixels)
            chunks = np.split(corners, range(step, len(corners), step))
            if encoder.device.type == "cuda":
                features: Iterable = map(encoder, few_at_a_time(read, chunks, _MOST_READERS))
            else:
                features = in_torch_threads(lambda chunk: encoder(read(chunk)), chunks, encoder.device)
            return np.concatenate(list(progress(features, name, len(chunks))))

        if self.settings.precision != "fp32" and len(coords) >= _LEAST_PATCHES_FOR_TRIAL:
            spread = coords[np.linspace(0, len(coords) - 1, N_TRIAL_IMAGES).astype(int)]
            faster, precision = fastest_faithful(self.encoder, read(spread))
            if precision != "fp32" and keeps_promise(
                features := encoded(faster, coords), lambda rows: encoded(self.encoder, coords[rows])
            ):
                return features, precision
        return encoded(self.encoder, coords), "fp32"


def patch_geometry(slide: Slide, given_mpp: float | None, settings: SlideSettings) -> tuple[float, int]:
    """The slide's µm per pixel, and a patch's side in its level-0 pixels. Refuses a slide that has none."""
    # A file that opens may still be broken, which says more than its size does.
    slide.region(0, 0, (16, 16), (16, 16))
    mpp = slide.mpp(given_mpp)
    if mpp > _MOST_ENLARGEMENT * settings.patch_mpp:
        raise BadSlide(
            f"{slide.path} is too coarse: it has {mpp:.3g} µm per pixel, and patches need "
            f"{settings.patch_mpp:g}. Raise patch_mpp, or scan it at a higher magnification."
        )
    side = round(settings.patch_pixels() * settings.patch_mpp / mpp)
    if min(slide.size) < side:
        raise BadSlide(
            f"{slide.path} is too small: its {slide.size[0]} × {slide.size[1]} pixels hold no patch of "
            f"{side} × {side}. Give the whole slide."
        )
    return mpp, side


def _as_jpeg(thumbnail: NDArray[np.uint8]) -> bytes:
    image, encoded = Image.fromarray(thumbnail), io.BytesIO()
    image.thumbnail((_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
    image.save(encoded, "JPEG", quality=85)
    return encoded.getvalue()
