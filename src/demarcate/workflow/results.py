"""What results/ holds, against what the config now asks for."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from demarcate.errors import InputError
from demarcate.workflow.keys import Keys
from demarcate.workflow.records import RECORDS, Record, record_path, records_in
from demarcate.workflow.users_files import beside, shelter

RESULTS = Path("results")
_RELEASED_LISTING = ".files.json"
"""Results of version 0.1.0 have no records, and list their files here."""
_OUTPUT_FOLDERS = (
    *("figures", "loupe", "xenium_explorer", "features", "overlays", "qupath", "regions"),
    *("compartments", "heat_maps"),
)
"""Snakemake wipes these before their rule runs again."""


class Results:
    def __init__(self, keys: Keys) -> None:
        self.keys, self.project, self.records = keys, keys.project, cache(records_in)
        self.are_all_current = cache(self._are_all_current)

    def is_current(self, path: Path, key: str | None) -> bool:
        """Whether the job of this record last ran with `key`, and its results are all there."""
        record = self.records(path.parent.parent).get(path)
        if record is None or record["key"] != key:
            return False
        return all(Path(file).exists() for file in record["files"] if file.startswith("results"))

    def _are_all_current(self, dataset: str) -> bool:
        folders = (analysis.folder for analysis in self.project.analyses_of(dataset))
        paths = [
            record_path(RESULTS / dataset, "page"),
            *(path for one in folders for path in self.records(one)),
        ]
        return all(self.is_current(path, self._key_for(path)) for path in paths)

    def outdated(self, folder: Path) -> dict[Path, Record]:
        """The records in the folder of a data set or analysis that the config would not write."""
        return {path: one for path, one in self.records(folder).items() if one["key"] != self._key_for(path)}

    def _key_for(self, record: Path) -> str | None:
        title = "/".join(record.parts[1:-2])
        step, _, sample = record.stem.partition(".")
        # The analysis, step or sample may have left the config.
        with suppress(KeyError):
            if step == "page":
                return self.keys.page(title).key
            return self.keys.result(self.project.analyses[title], step, sample or None).key
        return None

    def other_owner(self, folder: Path) -> str | None:
        """Another config, still in its place, that made files of `folder`."""
        owners = {record["config"] for record in self.records(folder).values()}
        others = (path for path in map(Path, owners) if path not in self.project.files and path.exists())
        return next(map(str, others), None)

    def refuse_to_replace_others(self) -> None:
        for folder in self._folders():
            if (owner := self.other_owner(folder)) and self.outdated(folder):
                raise InputError(
                    f"{folder} was made by {owner}, and this config would replace it. Give this run another "
                    "--directory, or rename its data set, or delete that folder."
                )

    def _folders(self) -> list[Path]:
        analyses = [analysis.folder for analysis in self.project.analyses.values()]
        return [*analyses, *(RESULTS / name for name in self.project.datasets)]

    def shelter_users_files(self) -> None:
        for analysis in self.project.analyses.values():
            records = self.records(analysis.folder).values()
            ours = {output: set(record["files"]) for record in records for output in record["outputs"]}
            released = _released_files(analysis.folder)
            for name in _OUTPUT_FOLDERS:
                if (folder := analysis.folder / name).is_dir():
                    shelter(folder, ours.get(str(folder), released or None))

    def make_room_for(self, outputs: Iterable[Path]) -> None:
        """Beside the results of version 0.1.0, a user's file may have the name of a newer result."""
        listed = cache(_released_files)
        for path in outputs:
            if path.is_file() and (ours := listed(path.parent)) and str(path) not in ours:
                path.rename(beside(path))

    def withdraw(self, titles: Iterable[str]) -> None:
        """Remove what is outdated of these analyses and data sets, lest it outlive a run that fails."""
        for folder in {RESULTS / name for title in titles for name in (title, title.partition("/")[0])}:
            remove(self.outdated(folder), folder)

    def left_behind(self) -> Iterator[Path]:
        """The folders of this config's data sets and analyses that it no longer names."""
        for dataset in sorted(path for path in RESULTS.glob("*") if path.is_dir()):
            is_run = dataset.name in self.project.datasets
            if is_run or dataset.name not in self.project.listed:
                for folder in (*sorted(dataset.glob("[!.]*/")), *(() if is_run else (dataset,))):
                    owners = {Path(record["config"]) for record in self.records(folder).values()}
                    is_ours = owners.intersection(self.project.files) or (
                        is_run and not self.other_owner(folder) and (owners or _released_files(folder))
                    )
                    if is_ours and "/".join(folder.parts[1:]) not in self.project.analyses:
                        yield folder


def remove(records: dict[Path, Record], folder: Path) -> None:
    """Delete the files that we wrote, and the folders that this empties. Users' files stay."""
    outputs = [Path(output) for record in records.values() for output in record["outputs"]]
    files = [Path(file) for record in records.values() for file in record["files"]]
    files += [*map(Path, _released_files(folder)), *(output / ".snakemake_timestamp" for output in outputs)]
    for path in (*files, *records, folder / _RELEASED_LISTING):
        # A record may have come with somebody's archive, so it is trusted inside its own folder only.
        if path.parent.resolve().is_relative_to(folder.resolve()) and path.parent.is_dir():
            path.unlink(missing_ok=True)
    for parent in sorted({folder / RECORDS, folder, *(path.parent for path in files)}, reverse=True):
        with suppress(OSError):
            if parent.is_relative_to(folder):
                parent.rmdir()


def _released_files(folder: Path) -> set[str]:
    """A module's run without `onstart` leaves the listing behind, and its names are then of newer files."""
    if not (listing := folder / _RELEASED_LISTING).is_file() or records_in(folder):
        return set()
    return {str(folder / name) for name in (*json.loads(listing.read_text("utf-8")), "provenance.json")}
