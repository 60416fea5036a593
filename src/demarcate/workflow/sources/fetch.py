"""Download a data set into the cache that projects share."""

from pathlib import Path

from demarcate.io.download_record import Download
from demarcate.io.downloads import fetch_all
from demarcate.settings import Settings
from demarcate.workflow.job import Job


def run(job: Job[Settings]) -> None:
    downloads = [Download.model_validate(record) for record in job.details["downloads"]]
    fetch_all(downloads, Path(job.details["folder"]))
