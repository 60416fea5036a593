"""A Space Ranger folder with an H&E image and planted domains."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from demarcate.io.counts.tenx_h5 import write_10x_h5
from demarcate.io.tables import write_table
from demarcate.simulate.tissue import (
    domain_names,
    draw_counts,
    marker_profiles,
    planted_domains,
    planted_layers,
    spelled,
)

_PITCH = 140
"""Full-resolution pixels between neighbouring spots."""
_HIRES_PIXELS = 1600
_LOWRES_PIXELS = 600
_EOSIN, _HAEMATOXYLIN = np.array([232, 170, 200]), np.array([80, 40, 125])


def write_demo(folder: Path, seed: int) -> None:
    write_visium(folder / "visium", seed=seed)


def write_visium(
    folder: Path,
    *,
    n_spots: int = 1600,
    n_genes: int = 400,
    n_domains: int = 5,
    depth: float = 500,
    fold: float = 1.5,
    seed: int = 0,
    image: bool = True,
    image_only_boundary: bool = False,
    hd: bool = False,
) -> pd.Series:
    """Write the folder with its labels.tsv, and return the true domains by barcode.

    Markers are `fold` times as high in their domain. With `image_only_boundary` the lesion expresses what
    the layers around it do, and differs in the image alone. `hd` gives square bins and Parquet positions.
    """
    rng = np.random.default_rng(seed)
    row_step = 1 if hd else np.sqrt(3) / 2
    row, column = np.divmod(np.arange(n_spots), round(np.sqrt(n_spots * row_step)))
    array_column = column if hd else 2 * column + row % 2
    grid = np.column_stack([array_column / (1 if hd else 2), row * row_step])
    xy = ((grid + 2) * _PITCH).round()
    side = float(xy.max() + 2 * _PITCH)
    domains = planted_domains(_in_tissue(xy, side), n_domains)
    kinds = planted_layers(_in_tissue(xy, side), n_domains) if image_only_boundary else domains

    barcodes = spelled(np.arange(n_spots), "ACGT", 16)
    # The genes are the same under every seed, so that several sections can be run jointly.
    profiles = marker_profiles(n_domains, n_genes, fold, np.random.default_rng(0))
    genes = pd.DataFrame(index=[f"Gene{number}" for number in range(n_genes)])
    spatial = folder / "spatial"
    spatial.mkdir(parents=True, exist_ok=True)
    counts = AnnData(draw_counts(profiles, kinds, depth, rng), obs=pd.DataFrame(index=barcodes), var=genes)
    write_10x_h5(counts, folder / "filtered_feature_bc_matrix.h5")

    positions = pd.DataFrame(
        {"barcode": barcodes, "in_tissue": 1, "array_row": row, "array_col": array_column}
    )
    positions[["pxl_col_in_fullres", "pxl_row_in_fullres"]] = xy.astype(int)
    positions = positions.iloc[:, [0, 1, 2, 3, 5, 4]]
    factors = {"tissue_hires_scalef": _HIRES_PIXELS / side, "tissue_lowres_scalef": _LOWRES_PIXELS / side}
    if hd:
        positions.to_parquet(spatial / "tissue_positions.parquet")
        factors |= {"spot_diameter_fullres": _PITCH, "bin_size_um": 8, "microns_per_pixel": 8 / _PITCH}
    else:
        write_table(positions, spatial / "tissue_positions.csv")
        factors |= {"spot_diameter_fullres": 0.65 * _PITCH}
    (spatial / "scalefactors_json.json").write_text(json.dumps(factors))
    if image:
        stained = Image.fromarray(_stain(side, n_domains, rng))
        stained.save(spatial / "tissue_hires_image.png", compress_level=1)
        stained.resize((_LOWRES_PIXELS,) * 2).save(spatial / "tissue_lowres_image.png", compress_level=1)

    truth = pd.Series(domain_names(n_domains)[domains], pd.Index(barcodes, name="barcode"), name="label")
    write_table(truth.reset_index(), folder / "labels.tsv")
    return truth


def _in_tissue(xy: NDArray[np.floating], side: float) -> NDArray[np.floating]:
    """Pixels as places of the unit square."""
    return (xy - 2 * _PITCH) / (side - 4 * _PITCH)


def _stain(side: float, n_domains: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """Nuclei on eosin. The layers differ a little in their density, and the lesion is crowded."""
    pixels = np.indices((_HIRES_PIXELS,) * 2, np.float32)[::-1].reshape(2, -1).T
    places = _in_tissue(pixels * (side / _HIRES_PIXELS), side)
    density = np.append(0.004 + 0.004 * (np.arange(n_domains - 1) % 2), 0.03)[
        planted_domains(places, n_domains)
    ]
    centres = (rng.random(len(places)) < density).reshape(_HIRES_PIXELS, -1).astype(np.float32)
    nuclei = np.minimum(14 * ndimage.gaussian_filter(centres, 1.5), 1).reshape(-1, 1)
    colours = (_EOSIN + nuclei * (_HAEMATOXYLIN - _EOSIN)).astype(np.uint8)
    colours[np.abs(places - 0.5).max(axis=1) > 0.52] = 244
    return colours.reshape(_HIRES_PIXELS, _HIRES_PIXELS, 3)
