"""Users keep files of their own in our folders, such as figures/, which Snakemake empties before a rerun."""

import shutil
from collections.abc import Collection
from pathlib import Path

from demarcate.workflow.records import RECORDS


def files_in(output: Path) -> list[Path]:
    """The output itself, or the files in it if it is a folder."""
    found = sorted(output.rglob("*")) if output.is_dir() else [output]
    return [path for path in found if not path.is_dir() and path.name != ".snakemake_timestamp"]


def _shelter(folder: Path) -> Path:
    return folder.parent / RECORDS / "yours" / folder.name


def _mixed_mark(folder: Path) -> Path:
    """Exists while the shelter may also hold earlier files of ours."""
    return _shelter(folder).with_suffix(".mixed")


def beside(path: Path) -> Path:
    """A free name for a user's file whose own name a result has taken."""
    while path.exists() or path.is_symlink():
        path = path.with_stem(f"{path.stem}.yours")
    return path


def shelter(folder: Path, ours: Collection[str] | None) -> None:
    """Copy the files of `folder` that are not `ours` to a safe place. None means that no record tells."""
    if ours is not None:
        # The folder is whole, so what is missing from it was deleted on purpose.
        shutil.rmtree(_shelter(folder), ignore_errors=True)
        _mixed_mark(folder).unlink(missing_ok=True)
    elif files_in(folder):
        _mixed_mark(folder).parent.mkdir(parents=True, exist_ok=True)
        _mixed_mark(folder).touch()
    for path in files_in(folder):
        if str(path) not in (ours or ()):
            copy = _shelter(folder) / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)
            try:
                copy.hardlink_to(path)
            except OSError:
                shutil.copy2(path, copy, follow_symlinks=False)


def bring_back(folder: Path) -> None:
    """Return the sheltered files to the new `folder`. One that may be ours gives way to its successor."""
    if not _shelter(folder).is_dir():
        return
    for copy in files_in(_shelter(folder)):
        path = folder / copy.relative_to(_shelter(folder))
        if not (path.exists() and _mixed_mark(folder).exists()):
            path.parent.mkdir(parents=True, exist_ok=True)
            copy.replace(beside(path))
    _mixed_mark(folder).unlink(missing_ok=True)
    shutil.rmtree(_shelter(folder))
