"""What a catalogue data set downloads, and where to. Planning uses this, so it loads nothing heavy."""

import os
from pathlib import Path, PurePosixPath
from typing import Self

from platformdirs import user_cache_path
from pydantic import Field, field_validator, model_validator

from demarcate.settings import Checked


class Download(Checked):
    path: str = Field(description="Its place in the data set's folder: a file, or the folder to fill.")
    url: str | None = Field(default=None, pattern=r"^https?://", description="The address of one file.")
    checksum: str | None = Field(
        default=None,
        pattern=r"^(md5:[0-9a-f]{32}|sha256:[0-9a-f]{64})$",
        description="`md5:…` or `sha256:…`.",
    )
    unpack: bool = Field(
        default=False, description="The file is a tar or zip archive, to be unpacked into `path`."
    )
    gdc_project: str | None = Field(
        default=None,
        description="In place of `url`: a GDC project, whose manifest.tsv and clinical.json fill `path`.",
    )

    @field_validator("path")
    @classmethod
    def _stay_inside(cls, path: str) -> str:
        place = PurePosixPath(path)
        if place.is_absolute() or ".." in place.parts or not place.parts:
            raise ValueError(f"{path!r} is not inside the data set's folder. Give a relative path.")
        return path

    @model_validator(mode="after")
    def _have_one_origin(self) -> Self:
        if (self.url is None) == (self.gdc_project is None):
            raise ValueError(f"the download of {self.path} needs either url or gdc_project. Give one.")
        return self


def cache_folder() -> Path:
    """Where downloads are kept for all projects. Each data set has a folder in it."""
    return Path(os.environ.get("DEMARCATE_CACHE") or user_cache_path("demarcate")).expanduser().absolute()
