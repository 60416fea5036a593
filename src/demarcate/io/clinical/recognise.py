"""Telling whether a file is a table of outcomes, for `demarcate init`."""

from pathlib import Path

from demarcate.errors import InputError
from demarcate.io.clinical.choice import meanings
from demarcate.io.clinical.files import clinical_files
from demarcate.io.clinical.read import NAMES, interpret, read_cells
from demarcate.io.sample import Clinical
from demarcate.io.tables import find_column

_SUFFIXES = {".tsv", ".csv", ".txt", ".xlsx", ".json"}
_LARGEST_BYTES = 200e6


def clinical_questions(path: Path) -> list[str] | None:
    """What the user must add to `clinical` beside `path`. None for a file that holds no outcomes."""
    table = clinical_files(path)[0]
    is_table = _SUFFIXES.intersection(map(str.lower, table.suffixes[-2:])) or table.name.startswith(
        "clinical"
    )
    if not (is_table and table.is_file() and table.stat().st_size < _LARGEST_BYTES):
        return None
    try:
        cells = read_cells(path)
    except InputError:
        return None
    kinds = {meaning.kind for meaning in meanings(cells).values()}
    if not ("event" in kinds and (len(kinds) > 1 or find_column(cells.columns, *NAMES["patient"]))):
        return None
    try:
        interpret(cells, Clinical(path=path), ())
    except InputError as question:
        return [str(question)]
    return []
