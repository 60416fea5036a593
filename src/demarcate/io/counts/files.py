"""Which files make up a count matrix. Planning uses this, so it loads nothing heavy."""

import re
from pathlib import Path

from demarcate.errors import InputError, examples

_MATRIX = re.compile(r"(.*?)(?:matrix)?\.mtx(?:\.gz)?", re.IGNORECASE)


def matrices_in(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if _MATRIX.fullmatch(p.name) and not p.name.startswith("."))


def is_mtx(path: Path) -> bool:
    """Whether it is a Matrix Market file or a folder that holds one."""
    return bool(matrices_in(path) if path.is_dir() else _MATRIX.fullmatch(path.name))


def mtx_files(path: Path) -> tuple[Path, Path, Path]:
    """The matrix, features and barcodes, from their folder or the matrix. GEO gives them a prefix."""
    found = matrices_in(path) if path.is_dir() else [path]
    prefixes = {match[1]: matrix for matrix in found if (match := _MATRIX.fullmatch(matrix.name))}
    if len(prefixes) != 1:
        held = f"several matrices ({examples(p.name for p in found)})" if found else "no matrix.mtx"
        raise InputError(f"{path} holds {held}. Give the path of one .mtx file.")
    [(prefix, matrix)] = prefixes.items()

    def beside(*stems: str) -> Path:
        starts = (prefix, f"{prefix}_", f"{prefix}.", "")
        endings = (".tsv.gz", ".tsv", ".txt.gz", ".txt", ".bed.gz", ".bed")
        names = (f"{start}{stem}{ending}" for start in starts for stem in stems for ending in endings)
        if name := next((name for name in names if matrix.with_name(name).is_file()), None):
            return matrix.with_name(name)
        raise InputError(f"{matrix} has no {prefix}{stems[0]}.tsv(.gz) beside it. Put it in the same folder.")

    return matrix, beside("features", "genes", "peaks"), beside("barcodes")


def matrix_in(folder: Path) -> Path:
    """The filtered matrix of a Cell Ranger folder, or the folder itself if it holds an mtx matrix."""
    if is_mtx(folder):
        return folder
    for inner in (folder, folder / "outs", folder / "count"):
        for pattern in ("*filtered_*_bc_matrix.h5", "*filtered_*_bc_matrix", "*.h5mu", "*.h5"):
            found = sorted(path for path in inner.glob(pattern) if not path.name.startswith("."))
            if len(found) > 1:
                names = examples(path.name for path in found)
                raise InputError(f"{inner} holds several matrices ({names}). Give the path of one.")
            if found:
                return found[0]
    raise InputError(f"{folder} holds no 10x .h5, .mtx or .h5mu matrix. Give the path of the file itself.")
