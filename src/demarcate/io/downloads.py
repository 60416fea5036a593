"""Filling a data set's folder in the shared cache."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from demarcate.core.progress import progress
from demarcate.io import gdc
from demarcate.io.archives import unpack
from demarcate.io.download_record import Download
from demarcate.io.slides.listing import slide_name, unwanted_tcga_slides
from demarcate.io.slides.manifest import local_copy, read_manifest
from demarcate.io.transfer import download_file, retrieve, retrying, sole_writer


def fetch_all(downloads: Iterable[Download], folder: Path, *, slides: bool = False) -> None:
    """Fetch what is missing. With `slides`, a GDC project's diagnostic slides are fetched too."""
    for download in downloads:
        path = folder / download.path
        # What has its final name is whole, so a full cache needs no network, lock or right to write.
        if not path.exists():
            _fetch(download, path)
        if download.gdc_project and slides:
            _fetch_slides(path / gdc.MANIFEST)


def _fetch(download: Download, path: Path) -> None:
    url = download.url
    if url and not download.unpack:
        download_file(url, download.checksum, path)
        return
    with sole_writer(path) as scratch:
        if path.exists():
            return
        content = scratch / "content"
        if url:
            retrying(url, lambda: _retrieve_archive(url, download.checksum, content))
        else:
            content.mkdir()
            gdc.write_project(str(download.gdc_project), content)
        content.replace(path)


def _retrieve_archive(url: str, checksum: str | None, content: Path) -> None:
    """Where no checksum is published, failing to unpack is what shows a corrupt reply."""
    archive = content.with_name(url.rpartition("/")[2][:80] + ".archive")
    archive.unlink(missing_ok=True)
    shutil.rmtree(content, ignore_errors=True)
    retrieve(url, checksum, archive)
    unpack(archive, content)


def _fetch_slides(manifest: Path) -> None:
    rows = {slide_name(Path(row["filename"])): row for row in read_manifest(manifest)}
    unwanted = unwanted_tcga_slides(rows)
    for row in progress([row for name, row in rows.items() if name not in unwanted], "Slides"):
        if not (path := local_copy(row, manifest)).exists():
            gdc.download_slide(row, path)
