"""Which analyses have patients to compare, and what is kept from the steps that find the groups."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from demarcate.config.analysis import Analysis, Part
from demarcate.errors import InputError
from demarcate.io.counts.files import aggregation_of, is_zarr, matrix_in
from demarcate.io.folders import folder_at
from demarcate.io.layouts import files_of
from demarcate.io.sample import Sample
from demarcate.settings import STEP_ORDER

_TABLES = {".csv", ".tsv", ".txt", ".parquet", ".pq", ".xlsx"}


def without_outcomes(samples: Sequence[Sample]) -> list[Sample]:
    """Without all that may later be tested against a fit, which therefore neither sees nor follows it."""

    def reduced(sample: Sample) -> Sample:
        named = {name.casefold() for name in (sample.slice, sample.patient, sample.batch) if name}
        extra = {name: value for name, value in sample.extra.items() if name.casefold() in named}
        columns = {ours: theirs for ours, theirs in sample.columns.items() if ours != "condition"}
        blanks = dict.fromkeys(("condition", "time", "event"))
        return sample.model_copy(update={**blanks, "extra": extra, "columns": columns})

    return list(map(reduced, samples))


def for_step(analysis: Analysis[Any], step: str) -> Part:
    """What a step that fills results/ is given."""
    if step == "cohort":
        return analysis.whole(samples=[one.blinded() for one in analysis.samples], clinical=analysis.clinical)
    if STEP_ORDER[step] < STEP_ORDER["evaluate"]:
        return analysis.whole(samples=without_outcomes(analysis.samples))
    return analysis.whole()


def has_cohort(analysis: Analysis[Any]) -> bool:
    """Whether there are patients to describe, or a test is asked for. If not, the job is spared."""
    settings, samples = analysis.settings, analysis.samples
    if analysis.clinical or settings.compare or settings.covariates or settings.control:
        return True
    if any(one.condition or "condition" in one.columns or one.time is not None for one in samples):
        return True
    if not getattr(settings, "joint", True):
        return False
    if any(one.patient or "patient" in one.columns for one in samples):
        return True
    files = (path for one in samples for path in _files_with_columns(one))
    return analysis.source is None and any(map(_names_patients, files))


def _files_with_columns(sample: Sample) -> Iterator[Path]:
    """Also those inside a vendor's folder, such as its table of cells or the libraries of `aggr`."""
    places = list(sample.modalities.values())
    with suppress(InputError):
        files = files_of(sample)
        places += filter(None, [files.matrix])
        yield from filter(None, [files.positions])
    for place in places:
        with suppress(InputError):
            matrix = matrix_in(place) if place.is_dir() else place
            yield from filter(None, [matrix, aggregation_of(matrix)])


@cache
def _names_patients(path: Path) -> bool:
    """A file's own columns count too. One that cannot be read is reported by the step that reads it."""
    from demarcate.io.column_names import role_of

    suffixes = {suffix.lower() for suffix in path.suffixes}
    names: list[str] = []
    with suppress(OSError, KeyError, InputError):
        if is_zarr(path):
            names = folder_at(path / "obs").names
        elif suffixes & {".h5ad", ".h5mu"}:
            import h5py

            with h5py.File(path, "r", locking=False) as file:
                tables = [file["obs"], *(part["obs"] for part in file.get("mod", {}).values())]
                names = [name for one in tables if isinstance(one, h5py.Group) for name in one]
        elif suffixes & _TABLES:
            from demarcate.io.spatial.cell_tables import first_rows

            names = first_rows(path)[0]
    return any(role_of(name) == "patient" or name.casefold() == "condition" for name in names)
