"""Giving a finished job's files their final names."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from demarcate.workflow.provenance import RECORD

_OUR_FILES = ".files.json"


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """An empty folder whose files move into `folder` once the block ends without an error.

    Users keep files of their own beside results, so only what an earlier run wrote is replaced.
    """
    staging = folder.parent / f".{folder.name}.partial"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True, exist_ok=True)
    out = Path(tempfile.mkdtemp(dir=staging), "out")
    out.mkdir()
    try:
        yield out
        _move(out, folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move(out: Path, folder: Path) -> None:
    names = [
        str(path.relative_to(out)) for path in out.rglob("*") if not path.is_dir() and path != out / RECORD
    ]
    (folder / RECORD).unlink(missing_ok=True)
    for name in _our_files(folder):
        if (folder / name).parent.resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                (folder / name).parent.rmdir()
    (out / _OUR_FILES).write_text(json.dumps(names), encoding="utf-8")
    # The record comes last: it is what marks the job as done.
    for name in [_OUR_FILES, *names, RECORD]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(out / name, folder / name)


def forget_if_incomplete(folder: Path) -> None:
    """Have a result made again if one of its files was deleted. The rules can declare only some of them."""
    if not all((folder / name).exists() for name in _our_files(folder)):
        (folder / RECORD).unlink(missing_ok=True)


def _our_files(folder: Path) -> list[str]:
    listing = folder / _OUR_FILES
    return json.loads(listing.read_text(encoding="utf-8")) if listing.exists() else []
