"""Download a data set into the cache that projects share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from demarcate.io.download_record import Download
from demarcate.io.downloads import fetch_all
from demarcate.settings import Settings
from demarcate.workflow.job import Job


def run(job: Job[Settings]) -> None:
    fetch(job.details)


def fetch(details: Mapping[str, Any], *, slides: bool = False) -> None:
    downloads = [Download.model_validate(record) for record in details["downloads"]]
    fetch_all(downloads, Path(details["folder"]), slides=slides)
