"""`demarcate fetch`: get all that a plan would download, so that its run needs no network."""

from contextlib import suppress
from pathlib import Path

from demarcate.core.encoder_files import fetch_encoder
from demarcate.errors import InputError
from demarcate.io.download_record import Download
from demarcate.io.downloads import fetch_all
from demarcate.workflow.plan import Plan


def prefetch(plan: Plan, *, slides: bool) -> None:
    for job in plan.jobs.values():
        if job.step == "fetch":
            downloads = [Download.model_validate(record) for record in job.details["downloads"]]
            fetch_all(downloads, Path(job.details["folder"]), slides=slides)
            print(f"{job.dataset} is in {job.details['folder']}")
    for encoder in _encoders(plan):
        print(f"{encoder} is in {fetch_encoder(encoder)}")


def fetch_encoders_for_nodes(plan: Plan) -> None:
    """Get the weights on the submit host, since compute nodes are often offline."""
    for encoder in _encoders(plan):
        # A job that needs the weights reports this itself, and the others can still run.
        with suppress(InputError):
            fetch_encoder(encoder)


def _encoders(plan: Plan) -> list[str]:
    return sorted({name for job in plan.jobs.values() for name in job.needs.encoders})
