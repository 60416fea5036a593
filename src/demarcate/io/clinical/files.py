"""Which files a table of outcomes consists of. Planning uses this, so it loads nothing heavy."""

from pathlib import Path

GDC_CLINICAL = "clinical.tsv"
GDC_FOLLOW_UP = "follow_up.tsv"


def clinical_files(path: Path) -> list[Path]:
    """The table itself, then the follow-ups that a GDC export keeps beside it."""
    table = path / GDC_CLINICAL if path.is_dir() else path
    follow_up = table.with_name(table.name.replace(GDC_CLINICAL, GDC_FOLLOW_UP))
    return [table, follow_up] if follow_up != table and follow_up.is_file() else [table]
