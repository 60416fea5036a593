"""Any spatial sample as one kind of AnnData."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from demarcate.errors import InputError, examples, suggestion
from demarcate.io.counts.matrix import only_genes
from demarcate.io.counts.read import is_table, read_counts
from demarcate.io.labels import read_labels
from demarcate.io.layouts import SpatialFiles, space_ranger_positions, spatial_files
from demarcate.io.obs import named_column, rows_to_keep
from demarcate.io.sample import Sample
from demarcate.io.spatial import cell_tables, vendors
from demarcate.io.spatial.columns import with_standard_columns
from demarcate.io.spatial.facts import FACTS_KEY, Facts, inferred_facts, store_facts, visium_um_per_pixel
from demarcate.io.spatial.image_choice import best_image, given_image, read_scale_factors
from demarcate.io.spatial.positions import Positions, join_positions, read_positions
from demarcate.io.spatial.slices import slices_of
from demarcate.io.tables import find_column

_COLUMN_KEYS = ("x", "y", "z", "id", "slice", "spatial", "patient", "condition", "batch")
_GRIDS = {"visium": "hex", "visium_hd": "square"}


def read_spatial(sample: Sample) -> AnnData:
    """Values as they are stored in `X`, and positions in the input's units in `obsm["spatial"]`.

    `obs` has sample, slice, id, patient, condition and batch ("" where not given), `annotation` if the
    sample has one, and the input's own columns but for those withheld. `slices_of` gives scale and image.
    """
    return read_labelled(sample.blinded())[0]


def read_labelled(sample: Sample) -> tuple[AnnData, pd.Series | None]:
    """The sample, and apart from it each row's true label."""
    for key in sample.columns:
        if key not in _COLUMN_KEYS:
            raise InputError(f"Sample {sample.sample}: `columns` has {key}. {suggestion(key, _COLUMN_KEYS)}")
    files = files_of(sample)
    adata, ids, positions = _read_rows(files, sample)
    keep = rows_to_keep(adata.obs, sample)
    if "in_tissue" in adata.obs and files.matrix and "raw_feature_bc" in "/".join(files.matrix.parts[-2:]):
        keep &= adata.obs["in_tissue"].to_numpy() == 1
    if not keep.any():
        raise InputError(f"{files.matrix} has no spots or cells in the tissue. Check the sample.")
    if not keep.all():
        adata, ids = adata[keep].copy(), ids[keep]
    if (lost := ~np.isfinite(adata.obsm["spatial"]).all(axis=1)).any():
        raise InputError(
            f"{files.positions or files.matrix} has no position for {lost.sum():,} rows, with the ids "
            f"{examples(ids[lost])}. Fill them in or remove the rows."
        )

    own = adata.obs
    adata.obs = with_standard_columns(own, ids, sample.blinded())
    labelled = own.set_axis(adata.obs_names).assign(id=adata.obs["id"])
    labelled = labelled if "slice" in labelled else labelled.assign(slice=adata.obs["slice"])
    if sample.annotation:
        adata.obs["annotation"] = read_labels(sample.annotation, labelled, sample)
    _add_facts(adata, files, positions, sample)
    return adata, read_labels(sample.labels, labelled, sample) if sample.labels else None


def files_of(sample: Sample) -> SpatialFiles:
    """The sample's files, from its folder and its `positions`."""
    path = sample.path
    if path is None:
        raise InputError(f"Sample {sample.sample} has no `path`. Give a vendor's folder, an h5ad or a table.")
    for named in (path, sample.positions, sample.image):
        if named and not named.exists():
            raise InputError(f"{named} does not exist. Check the path of sample {sample.sample}.")
    files = (spatial_files(path) if path.is_dir() else None) or SpatialFiles(matrix=path)
    if files.matrix is None:
        raise InputError(
            f"{path} has positions but no filtered_feature_bc_matrix. Set `path` to the matrix or h5ad "
            "file, and `positions` to this folder."
        )
    if sample.positions is None:
        return files
    if not sample.positions.is_dir():
        beside = (
            space_ranger_positions(sample.positions.parent) if "tissue_pos" in sample.positions.name else None
        )
        return replace(beside or files, matrix=files.matrix, positions=sample.positions)
    if (spots := space_ranger_positions(sample.positions)) is None:
        raise InputError(f"{sample.positions} holds no tissue_positions file. Give Space Ranger's `spatial`.")
    return replace(spots, matrix=files.matrix)


def _read_rows(files: SpatialFiles, sample: Sample) -> tuple[AnnData, pd.Series, Positions | None]:
    path, positions = files.matrix, None
    assert path is not None
    if files.positions:
        positions = read_positions(files.positions, sample, files.technology)
        adata = _read_matrix(path, files.technology, positions)
        join_positions(adata, positions, path)
        return adata, adata.obs_names.to_series(), positions
    if path.suffix.lower() == ".h5ad":
        adata = only_genes(read_counts(path))
        adata.obsm["spatial"] = _positions_of_h5ad(adata, sample, path)
        # Our own result.h5ad qualifies its row names, and keeps the ids beside them.
        named = named_column(adata.obs.columns, sample, "id")
        named = named or ("id" if FACTS_KEY in adata.uns and "id" in adata.obs else None)
        return (
            adata,
            cell_tables.ids_as_text(adata.obs[named]) if named else adata.obs_names.to_series(),
            None,
        )
    if files.technology == "unknown" and (is_table(path) or path.suffix.lower() in (".parquet", ".pq")):
        return *_read_cell_table(path, sample), None
    if sample.path and sample.path.is_dir() and files.technology == "unknown":
        lack = "is not a Space Ranger, Xenium, MERSCOPE or CosMx folder"
    else:
        lack = "holds no positions"
    raise InputError(
        f"{sample.path} {lack}. For a matrix, set `positions` to a table of id, x and y, or to Space "
        "Ranger's `spatial` folder."
    )


def _read_matrix(path: Path, technology: str, positions: Positions) -> AnnData:
    if technology == "cosmx":
        return vendors.read_cosmx_counts(path, positions)
    if technology == "merscope":
        return vendors.read_merscope_counts(path)
    return only_genes(read_counts(path, cell_ids=positions.table.index))


def _read_cell_table(path: Path, sample: Sample) -> tuple[AnnData, pd.Series]:
    table = cell_tables.read_cell_table(path, sample)
    if not (axes := cell_tables.position_columns(table.columns, sample)):
        raise cell_tables.no_positions(path, table.columns)
    xy = cell_tables.positions_in(table, axes, path)
    named = cell_tables.id_column(table, sample) or cell_tables.row_names_column(table)
    numbers = cell_tables.row_numbers(len(table))
    ids = cell_tables.ids_as_text(table.pop(named)) if named else numbers
    obs = table.drop(columns=axes).set_axis(pd.Index(numbers).rename(None))
    return AnnData(sparse.csr_matrix((len(obs), 0), dtype=np.float32), obs=obs, obsm={"spatial": xy}), ids


def _positions_of_h5ad(adata: AnnData, sample: Sample, path: Path) -> np.ndarray:
    key = named_column(list(adata.obsm), sample, "spatial")
    key = key or find_column(adata.obsm, *cell_tables.POSITION_KEYS)
    if key is None or "x" in sample.columns:
        if axes := cell_tables.position_columns(adata.obs.columns, sample):
            return cell_tables.positions_in(adata.obs, axes, path)
        raise InputError(
            f'{path} has no obsm["spatial"]. Name its positions, as in `columns: {{spatial: X_xy}}` or '
            "`columns: {x: X_um, y: Y_um}`, or give a table of `positions`."
        )
    xy = np.asarray(adata.obsm[key])
    if xy.ndim != 2 or xy.shape[1] not in (2, 3):
        raise InputError(f'{path}: obsm["{key}"] has the shape {xy.shape}. Give two or three columns.')
    return cell_tables.positions_in(
        pd.DataFrame(xy, columns=list("xyz")[: xy.shape[1]]), "xyz"[: xy.shape[1]], path
    )


def _add_facts(adata: AnnData, files: SpatialFiles, positions: Positions | None, sample: Sample) -> None:
    assert files.matrix is not None
    adata.uns.pop(FACTS_KEY, None)
    factors = read_scale_factors(files.scale_factors)
    slices = slices_of(adata)
    if sample.image and len(slices) > 1:
        raise InputError(
            f"Sample {sample.sample} has one `image` and {len(slices)} slices. Give each slice a row of the "
            "sheet, with `where` and its own image."
        )
    facts: dict[str, Facts] = {}
    for part in slices:
        found, xy = (
            inferred_facts(adata, part.rows, part.name, files.matrix),
            adata.obsm["spatial"][part.rows],
        )
        if files.technology != "unknown":
            stated = (
                {"xenium": 1.0, "merscope": 1.0}.get(files.technology) if sample.positions is None else None
            )
            if files.technology == "cosmx" and positions:
                stated = vendors.cosmx_um_per_pixel(positions)
            elif files.technology == "visium":
                stated = visium_um_per_pixel(adata, part.rows)
            image = None if sample.image else best_image(files, factors, xy) or found.image
            found = Facts(
                files.technology,
                _GRIDS.get(files.technology),
                factors.get("microns_per_pixel", stated),
                image,
            )
        found = replace(found, um_per_unit=sample.um_per_unit or found.um_per_unit)
        if sample.image:
            found = replace(found, image=given_image(sample.image, _image_scale(found, sample), factors, xy))
        facts[part.name] = found
    store_facts(adata, {sample.sample: facts})


def _image_scale(facts: Facts, sample: Sample) -> float:
    if sample.mpp and facts.um_per_unit:
        return facts.um_per_unit / sample.mpp
    if facts.technology in ("xenium", "merscope"):
        raise InputError(
            f"Sample {sample.sample} has positions in µm, so its `image` needs `mpp` (µm per pixel), and "
            "must be aligned to them. Set it, or leave the image out."
        )
    return 1.0
