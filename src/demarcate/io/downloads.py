"""Filling a data set's folder in the shared cache."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from demarcate.core.progress import progress
from demarcate.errors import InputError
from demarcate.io import gdc
from demarcate.io.archives import unpack
from demarcate.io.download_record import Download
from demarcate.io.slides.listing import only_named, slide_name, unwanted_tcga_slides
from demarcate.io.slides.manifest import local_copy, read_manifest
from demarcate.io.transfer import require_room, retrieve, retrying, sole_writer


def fetch_all(
    downloads: Iterable[Download], folder: Path, *, slides: bool = False, only: Sequence[str] = ()
) -> None:
    """Fetch what is missing. With `slides`, a GDC project's diagnostic slides too, or `only` those."""
    for download in downloads:
        path = folder / download.path
        # What has its final name is whole, so a full cache needs no network, lock or right to write.
        if not path.exists():
            _fetch(download, path)
        _refuse_namesake(download, path)
        if download.gdc_project and slides:
            _fetch_slides(path / gdc.MANIFEST, only)


def _origin(download: Download) -> str:
    return str(download.checksum or download.url or download.gdc_project)


def _origin_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.origin")


def _refuse_namesake(download: Download, path: Path) -> None:
    """Two projects may give different data sets one name. A file that was put there by hand is trusted."""
    note = _origin_file(path)
    if note.exists() and (origin := note.read_text(encoding="utf-8")) != _origin(download):
        raise InputError(
            f"{path} was fetched as {origin}, but is now wanted as {_origin(download)}. Delete it, or give "
            "the data set another name."
        )


def _at_mirror(url: str) -> str:
    """A mirror has a folder for each host."""
    mirror = os.environ.get("DEMARCATE_MIRROR")
    if mirror and not mirror.startswith(("http://", "https://")):
        raise InputError(
            f"DEMARCATE_MIRROR is {mirror!r}. Give an address that begins with http:// or https://."
        )
    return f"{mirror.rstrip('/')}/{url.partition('://')[2]}" if mirror else url


def _fetch(download: Download, path: Path) -> None:
    url = download.url and _at_mirror(download.url)
    with sole_writer(path) as scratch:
        if path.exists():
            return
        content = scratch / path.name
        if url:
            attempt = _retrieve_archive if download.unpack else retrieve
            retrying(url, lambda: attempt(url, download.checksum, content), scratch)
        else:
            content.mkdir()
            gdc.write_project(str(download.gdc_project), content)
        _origin_file(path).write_text(_origin(download), encoding="utf-8")
        content.replace(path)


def _retrieve_archive(url: str, checksum: str | None, content: Path) -> None:
    """Where no checksum is published, failing to unpack is what shows a corrupt reply."""
    archive = content.with_name(f"{content.name}.archive")
    archive.unlink(missing_ok=True)
    shutil.rmtree(content, ignore_errors=True)
    retrieve(url, checksum, archive)
    unpack(archive, content)


def _fetch_slides(manifest: Path, only: Sequence[str]) -> None:
    rows = {slide_name(Path(row["filename"])): row for row in read_manifest(manifest)}
    rows = only_named(rows, only)
    unwanted = unwanted_tcga_slides(rows)
    missing = [
        row for name, row in rows.items() if name not in unwanted and not local_copy(row, manifest).exists()
    ]
    require_room(sum(int(row["size"]) for row in missing), manifest.parent, f"{len(missing):,} slides")
    for row in progress(missing, "Slides"):
        if not (path := local_copy(row, manifest)).exists():
            with gdc.streamed(row, path) as verified:
                verified.replace(path)
