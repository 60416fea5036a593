"""Downloading one file: checked, retried, and never partial under its final name."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import pooch
import requests
from filelock import FileLock
from tqdm import tqdm

from demarcate import __version__
from demarcate.errors import InputError

Result = TypeVar("Result")
RETRY_WAITS = (1, 4, 15, 40)
TIMEOUT_SECONDS = 120
HEADERS = {"User-Agent": f"demarcate/{__version__}"}


class DownloadFailed(InputError):
    """The same request may succeed another time."""


def retrying(url: str, attempt: Callable[[], Result]) -> Result:
    """Call `attempt` until it neither fails on the network nor finds the reply corrupt (`ValueError`)."""
    waits = iter(RETRY_WAITS)
    while True:
        try:
            return attempt()
        except (requests.RequestException, ValueError) as error:
            status = getattr(getattr(error, "response", None), "status_code", 500)
            wait = next(waits, None)
            if wait is None or (status < 500 and status not in (408, 429)):
                cause = str(error).partition("\n")[0][:300]
                raise DownloadFailed(
                    f"{url} could not be downloaded ({cause}). Check the network and the address, and run "
                    "again: what is finished is kept."
                ) from None
            time.sleep(wait)


@contextmanager
def sole_writer(path: Path) -> Iterator[Path]:
    """Hold the lock on `path`, and give an empty folder beside it in which to prepare its content.

    The folder's name is fixed, so what a killed process left in it goes with the next attempt.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.partial")
    with FileLock(path.with_name(f".{path.name}.lock")):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def retrieve(url: str, checksum: str | None, path: Path) -> None:
    """One attempt. `checksum` is `md5:…` or `sha256:…`."""
    pooch.get_logger().setLevel("WARNING")
    with tqdm(
        desc=path.name[:40],
        total=1,  # pooch sets it, but takes a bar of length 0 for none.
        unit="B",
        unit_scale=True,
        delay=5,
        mininterval=1 if sys.stderr.isatty() else 30,
    ) as bar:
        downloader = pooch.HTTPDownloader(
            progressbar=bar, chunk_size=1 << 20, timeout=TIMEOUT_SECONDS, headers=HEADERS
        )
        pooch.retrieve(url, checksum, fname=path.name, path=path.parent, downloader=downloader)
    with path.open("rb") as file:
        start = file.read(64).lstrip().lower()
    if not start or start.startswith((b"<!doctype html", b"<html")):
        path.unlink()
        raise ValueError("the reply is empty or a web page")
