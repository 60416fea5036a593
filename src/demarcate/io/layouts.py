"""What a vendor's folder holds, from file names alone. Planning uses this, so it loads nothing heavy."""

import re
from dataclasses import dataclass
from pathlib import Path

from demarcate.errors import InputError, examples

_TABLE = r"\.(parquet|csv|csv\.gz)"
_IMAGE = r".*\.(png|png\.gz|jpe?g|tiff?|btf|svs)"
_DRAWN_ON = ("aligned_fiducials", "detected_tissue_image", "aligned_tissue_image")
# The matrix and the cell table.
_CELL_VENDORS = {
    "merscope": (r"cell_by_gene(.*)\.csv(\.gz)?", r"cell_metadata(.*)\.csv(\.gz)?"),
    "cosmx": (r"exprMat_file\.csv(\.gz)?", r"metadata_file\.csv(\.gz)?"),
}


@dataclass(frozen=True)
class SpatialFiles:
    """The files of one spatial sample. Any may be absent."""

    technology: str = "unknown"
    matrix: Path | None = None
    positions: Path | None = None
    scale_factors: Path | None = None
    images: tuple[Path, ...] = ()

    def all(self) -> list[Path]:
        named = [path for path in (self.matrix, self.positions, self.scale_factors, *self.images) if path]
        return sorted(file for path in named for file in (_entries(path) if path.is_dir() else [path]))


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    return sorted(path for path in folder.iterdir() if not path.name.startswith(".") and path.exists())


def _matching(folder: Path, ending: str) -> list[Path]:
    """Downloads put the sample's name before the vendor's file name, so only the ending counts."""
    return [path for path in _entries(folder) if re.fullmatch(f"(.*[_.-])?{ending}", path.name, re.I)]


def _one_of(folder: Path, *endings: str) -> Path | None:
    """The match of the first ending that has any. The same table in several formats counts once."""
    for ending in endings:
        found = sorted(_matching(folder, ending), key=lambda path: path.suffix != ".parquet")
        if len({re.sub(f"{_TABLE}$", "", path.name) for path in found}) > 1:
            raise InputError(
                f"{folder} could be read in two ways: it holds {examples(path.name for path in found)}. "
                "Give each sample a folder of its own, or name the files as `path` and `positions`."
            )
        if found:
            return found[0]
    return None


def space_ranger_positions(folder: Path) -> SpatialFiles | None:
    """The positions, scale factors and images of a `spatial` folder, or of the folder above it."""
    for place in (folder / "spatial", folder):
        if positions := _one_of(
            place, f"tissue_positions{_TABLE}", r"tissue_positions_list\.(csv|txt)(\.gz)?"
        ):
            break
    else:
        return None
    root = place.parent if place.name == "spatial" else place
    is_hd = positions.suffix == ".parquet"
    places = [place, root]
    if root.parent.name == "binned_outputs":
        # All bin sizes share the images of the run.
        places += [root.parent.parent / "spatial", root.parent.parent]
    images = [
        path
        for candidate in dict.fromkeys(places)
        for path in _matching(candidate, _IMAGE)
        if not any(name in path.name for name in _DRAWN_ON)
    ]
    scale_factors = _one_of(place, r"scalefactors_json\.json(\.gz)?")
    return SpatialFiles("visium_hd" if is_hd else "visium", None, positions, scale_factors, tuple(images))


def hd_bin_folders(folder: Path) -> list[Path]:
    """The folders of a Visium HD run, one a bin size, from the finest."""
    places = (folder, folder / "binned_outputs", folder / "outs" / "binned_outputs")
    return [path for place in places for path in _matching(place, r"square_\d+um") if path.is_dir()]


def _read_as(folder: Path) -> list[SpatialFiles]:
    found = []
    if spots := space_ranger_positions(folder):
        names = [f"{kind}_feature_bc_matrix{end}" for kind in ("filtered", "raw") for end in (r"\.h5", "")]
        matrix = _one_of(folder, *names)
        found.append(
            SpatialFiles(spots.technology, matrix, spots.positions, spots.scale_factors, spots.images)
        )
    if matrix := _one_of(folder, r"cell_feature_matrix\.h5", "cell_feature_matrix"):
        found.append(SpatialFiles("xenium", matrix, _one_of(folder, f"cells{_TABLE}")))
    for technology, (counts, cells) in _CELL_VENDORS.items():
        if matrix := _one_of(folder, counts):
            found.append(SpatialFiles(technology, matrix, _one_of(folder, cells)))
    return found


def spatial_files(folder: Path) -> SpatialFiles | None:
    """Recognise a Space Ranger, Xenium, MERSCOPE or CosMx folder. One that is ambiguous is refused."""
    places = [folder, folder / "outs", *hd_bin_folders(folder), *_matching(folder, r"region_\w+")]
    found = [files for place in places for files in _read_as(place)]
    complete = [files for files in found if files.matrix] or found
    if len(complete) > 1:
        ways = [f"{files.technology} in {(files.matrix or files.all()[0]).parent}" for files in complete]
        raise InputError(
            f"{folder} could be read in {len(ways)} ways: {examples(ways, 4)}. Set `path` to one of them."
        )
    return complete[0] if complete else None


def files_read_in(folder: Path) -> list[Path]:
    """The files whose change must rerun an analysis of `folder`."""
    try:
        files = spatial_files(folder)
    except InputError:
        # The step that reads the folder refuses it, whatever its files hold.
        return []
    return files.all() if files else sorted(path for path in folder.rglob("*") if path.is_file())
