"""Which files of a vendor's folder the readers open. Planning uses this, so it loads nothing heavy."""

from pathlib import Path


def files_read_in(folder: Path) -> list[Path]:
    """The files whose change must rerun an analysis of `folder`."""
    return sorted(path for path in folder.rglob("*") if path.is_file())
