"""What kind of input a file or folder is, from its name and its first bytes."""

import os
import re
import tarfile
import zipfile
from itertools import islice
from pathlib import Path
from typing import Literal

import h5py

from demarcate.errors import InputError
from demarcate.io.archives import member_names
from demarcate.io.clinical.recognise import clinical_questions
from demarcate.io.contacts.recognise import contact_format, cooler_group
from demarcate.io.counts.files import is_mtx, is_zarr, zarr_table
from demarcate.io.counts.matrix import explaining_broken
from demarcate.io.counts.read import is_table
from demarcate.io.folders import folder_at
from demarcate.io.foreign import foreign_format
from demarcate.io.layouts import SpatialFiles, prefix_of, spatial_files
from demarcate.io.multimodal.kinds import MODALITY_OF_FEATURE_TYPE
from demarcate.io.multimodal.recognise import modalities_in
from demarcate.io.sample import Sample
from demarcate.io.slides.listing import is_archive, is_features, is_image
from demarcate.io.spatial.cell_tables import POSITION_KEYS, first_rows, position_columns
from demarcate.io.spatial.transcripts import is_gem, refuse_transcripts
from demarcate.io.tables import find_column

Kind = Literal[
    "spatial",
    "cell table",
    "counts",
    "multimodal",
    "contacts",
    "peaks",
    "slide",
    "features",
    "slide set",
    "outcomes",
]
_ANY_SAMPLE = Sample(sample="")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
_ENDINGS = re.compile(
    r"(?i)(\.(gz|tar|tgz|zip|h5ad|h5mu|h5|mtx|csv|tsv|txt|xlsx|parquet|pq|hic|m?cool|matrix|dense|gem|zarr|RAWobserved|"
    r"bed|narrowPeak|broadPeak))+$"
)
_VENDOR_NAME = re.compile(
    r"(sample_)?(filtered|raw)_feature_(bc|cell)_matrix$|(cell_feature_matrix|cell_by_gene|exprMat_file)$"
    r"|RSEC_MolsPerCell(_MEX)?$|^(outs|tables?|(binned|segmented)_outputs|square_\d+um|matrix|counts?)$"
)
_WIDEST_OUTCOMES = 300
_MOST_MEMBERS_SEEN = 200


def kind_of(path: Path) -> Kind | None:
    """`counts` is one modality without positions; a `slide set` is an archive or a GDC manifest."""
    if not cooler_group(path)[0].exists():
        raise InputError(f"{path} does not exist. Check the path.")
    name = path.name.lower().removesuffix(".gz")
    if is_zarr(path):
        return _zarr_kind(path)
    if (path.is_dir() or prefix_of(path)) and (files := placed_files(path)) and files.matrix:
        return "spatial"
    if path.is_dir():
        return _matrix_kind(path)
    if foreign_format(path):
        return None
    if name.endswith((".bed", ".narrowpeak", ".broadpeak")):
        return "peaks"
    if name.endswith(".h5ad"):
        return _h5ad_kind(path)
    if is_image(path):
        return "slide"
    if is_archive(path) or name.endswith(".json"):
        if clinical_questions(path) is not None:
            return "outcomes"
        return "slide set" if _holds_slides(path) else None
    if is_mtx(path) or name.endswith(".h5mu"):
        return _matrix_kind(path)
    if contact_format(path):
        return None if "position" in name else "contacts"
    if is_features(path):
        return "features" if name.endswith((".pt", ".pth")) else _hdf5_kind(path)
    return _table_kind(path) if is_table(path) else None


def placed_files(path: Path) -> SpatialFiles | None:
    """`spatial_files`, unless they are a matrix beside a table of cells that gives no positions."""
    files = spatial_files(path)
    if files and files.technology == "xenium" and files.positions:
        return files if position_columns(first_rows(files.positions)[0], _ANY_SAMPLE) else None
    return files


def sample_name(path: Path) -> str:
    """The nearest name on the path that a vendor did not give, without the endings of formats."""
    path = Path(os.path.normpath(path.absolute()))
    if (prefix := prefix_of(path)) and is_mtx(path):
        path = path.with_name(prefix)
    names = (_VENDOR_NAME.sub("", _ENDINGS.sub("", place.name)) for place in (path, *path.parents))
    return next(filter(None, (re.sub(r"[\\\x00-\x1f]", "_", name).strip(" ._") for name in names)), "sample")


def _matrix_kind(path: Path) -> Kind | None:
    modalities = modalities_in(path)
    return "multimodal" if len(modalities) > 1 else "counts" if modalities else None


def _hdf5_kind(path: Path) -> Kind | None:
    with explaining_broken(path, "HDF5"), h5py.File(path, "r") as file:
        if "features" in file or "feats" in file:
            return "features"
        is_matrix = any(isinstance(group, h5py.Group) and "barcodes" in group for group in file.values())
    return (_matrix_kind(path) or "counts") if is_matrix else None


def _h5ad_kind(path: Path) -> Kind:
    with explaining_broken(path, "an h5ad file"), h5py.File(path, "r") as file:
        obs, obsm = (
            list(file[key]) if isinstance(file.get(key), h5py.Group) else [] for key in ("obs", "obsm")
        )
        if find_column(obsm, *POSITION_KEYS) or position_columns(obs, _ANY_SAMPLE):
            return "spatial"
        types = file.get("var/feature_types/categories")
        known = set() if types is None else MODALITY_OF_FEATURE_TYPE.keys() & set(types.asstr()[:])
    return "multimodal" if len(known) > 1 else "counts"


def _zarr_kind(store: Path) -> Kind:
    table = zarr_table(store)
    obs, obsm = (folder_at(table / key).names for key in ("obs", "obsm"))
    is_placed = find_column(obsm, *POSITION_KEYS) or position_columns(obs, _ANY_SAMPLE)
    return "spatial" if is_placed or table.parent.name in ("tables", "table") else "counts"


def _table_kind(path: Path) -> Kind | None:
    header, *rows = first_rows(path)
    if all(find_column(header[:10], name) for name in ("id", "filename", "md5")):
        return "slide set"
    if is_gem(header):
        return "spatial"
    if any(name.endswith("|pAbO") for name in header):
        return "multimodal"
    refuse_transcripts(header[:_WIDEST_OUTCOMES], path)
    if position_columns(header[:_WIDEST_OUTCOMES], _ANY_SAMPLE):
        return "cell table"
    is_numeric = bool(rows) and all(len(row) > 2 and all(map(_NUMBER.fullmatch, row[1:])) for row in rows)
    if not (is_numeric and len(header) > _WIDEST_OUTCOMES) and clinical_questions(path) is not None:
        return "outcomes"
    return "counts" if is_numeric else None


def _holds_slides(path: Path) -> bool:
    if not is_archive(path):
        return False
    try:
        names = [Path(name) for name in islice(member_names(path), _MOST_MEMBERS_SEEN)]
    except (tarfile.TarError, zipfile.BadZipFile, OSError, EOFError) as error:
        raise InputError(f"{path} cannot be read as an archive ({error}). Copy it again.") from None
    is_vendor_output = any(prefix_of(name) is not None or "tissue_pos" in name.name for name in names)
    return not is_vendor_output and any(is_image(name) or is_features(name) for name in names)
