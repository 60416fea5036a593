"""From pinned commits on GitHub to converted folders in the cache."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Self
from urllib.parse import quote

import yaml
from pydantic import Field, model_validator

from demarcate.errors import InputError
from demarcate.io.download_record import Download, cache_folder
from demarcate.io.downloads import fetch_all
from demarcate.io.transfer import sole_writer
from demarcate.settings import Checked

HERE = Path(__file__).parent


class Origin(Checked):
    repository: str
    commit: str = Field(pattern="^[0-9a-f]{40}$")
    licence: str
    citation: str
    folder: str = Field(default="", description="The folder of the repository from which all paths start.")
    files: dict[str, str] = Field(default={}, description="Each file's SHA-256.")
    archive: list[str] = Field(default=[], description="Patterns of files to take from the commit's archive.")
    contents: str | None = Field(default=None, description="Their `digest_of`.")

    @model_validator(mode="after")
    def _be_pinned(self) -> Self:
        if bool(self.files) == bool(self.archive) or bool(self.archive) != bool(self.contents):
            raise ValueError(f"{self.repository} needs either `files`, or `archive` with `contents`.")
        return self

    def __str__(self) -> str:
        return (
            f"github.com/{self.repository} at {self.commit[:12]}. Licence: {self.licence}. {self.citation}."
        )

    def fetch(self) -> Path:
        """The checked copy of `folder`."""
        place = cache_folder() / "benchmark/origins" / self.repository / self.commit
        if self.archive:
            return self._fetch_archive(place)
        address = f"https://raw.githubusercontent.com/{self.repository}/{self.commit}"
        paths = {(Path(self.folder) / name).as_posix(): checksum for name, checksum in self.files.items()}
        downloads = [
            Download(path=path, url=f"{address}/{quote(path)}", checksum=f"sha256:{checksum}")
            for path, checksum in paths.items()
        ]
        fetch_all(downloads, place / "files")
        return place / "files" / self.folder

    def _fetch_archive(self, place: Path) -> Path:
        """GitHub promises that the files in a commit's archive stay the same, but not its compression."""
        url = f"https://github.com/{self.repository}/archive/{self.commit}.tar.gz"
        fetch_all([Download(path="archive", url=url, unpack=True)], place)
        # The one folder at the top follows the repository's name, which its owner may change.
        folder = min((place / "archive").iterdir()) / self.folder
        if (found := digest_of(folder, self.archive)) != self.contents:
            shutil.rmtree(place / "archive")
            raise InputError(
                f"The files in {url} have the SHA-256 {found}, not {self.contents}, and were deleted. "
                "Check the address or the mirror, and run again."
            )
        return folder


def digest_of(folder: Path, patterns: Iterable[str]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files, in the order of their names."""
    names = {path.relative_to(folder).as_posix() for pattern in patterns for path in folder.glob(pattern)}
    lines = (
        f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n" for name in sorted(names)
    )
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def catalogue(folder: str) -> dict[str, Origin]:
    entries = yaml.safe_load((HERE / f"{folder}.yaml").read_text(encoding="utf-8"))
    return {name: Origin(**entry) for name, entry in entries.items()}


def provide(folders: Iterable[str]) -> Path:
    """The folder that holds these: DEMARCATE_DATA, or else one in the cache, where missing ones are made."""
    if given := os.environ.get("DEMARCATE_DATA"):
        return Path(given).resolve()
    # Other pins or converters give another folder, so nothing stale is ever measured.
    root = cache_folder() / "benchmark" / f"converted-{digest_of(HERE, ['*.py', '*.R', '*.yaml'])[:12]}"
    for folder in folders:
        if not (root / folder).exists():
            _make(root / folder)
    return root


def _make(folder: Path) -> None:
    with sole_writer(folder) as scratch:
        if folder.exists():
            return
        origins = catalogue(folder.name)
        credits = "".join(f"{origin}\n" for origin in origins.values())
        print(f"The benchmark's `{folder.name}` is made from:\n{credits}", file=sys.stderr, flush=True)
        fetched = {name: origin.fetch() for name, origin in origins.items()}
        (made := scratch / folder.name).mkdir()
        import_module(f"benchmarks.data.{folder.name}").convert(fetched, made)
        (made / "SOURCES.txt").write_text(credits, encoding="utf-8")
        made.replace(folder)
