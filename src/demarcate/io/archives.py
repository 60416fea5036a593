"""Unpacking tar and zip archives so that nothing lands outside the folder or fills the disk."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from demarcate.errors import InputError

MAX_MEMBERS = 1_000_000


def unpack(archive: Path, folder: Path) -> None:
    """Write the archive's plain files under `folder`. Links and paths that lead outside are refused."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for count, (name, size, content) in enumerate(_members(archive), 1):
            place = PurePosixPath(name)
            if content is None or place.is_absolute() or ".." in place.parts:
                raise InputError(
                    f"{archive} holds {name!r}, a link or a path outside its folder. Pack plain files only."
                )
            if count > MAX_MEMBERS:
                raise InputError(f"{archive} holds more than {MAX_MEMBERS:,} files. Split it.")
            if size > shutil.disk_usage(folder).free:
                raise InputError(f"{archive}: {name} needs {size / 1e9:.1f} GB in {folder}. Make room.")
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            with (folder / place).open("wb") as file:
                shutil.copyfileobj(content, file)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{archive} is not a whole tar or zip archive ({cause}). Copy it again.") from None


def member_names(archive: Path) -> Iterator[str]:
    """The names, as far as they can be listed quickly."""
    if _is_zip(archive):
        with zipfile.ZipFile(archive) as zipped:
            yield from zipped.namelist()
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            yield member.name
            # Reaching the next member means unpacking this one.
            if member.size > 100_000_000:
                return


def _is_zip(archive: Path) -> bool:
    # A plain tar that ends in a .pt file passes `zipfile.is_zipfile`, so the first bytes decide.
    with archive.open("rb") as file:
        return file.read(2) == b"PK"


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each file's name, size and content. Links and devices have no content."""
    if _is_zip(archive):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as content:
                        yield entry.filename, entry.file_size, content
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if not member.isdir():
                yield member.name, member.size, tar.extractfile(member) if member.isfile() else None
        # Reading to the end checks the compression's checksum.
        while tar.fileobj and tar.fileobj.read(1 << 20):
            pass
