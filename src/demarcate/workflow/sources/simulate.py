"""Write a demo data set."""

from importlib import import_module

from demarcate.settings import Settings
from demarcate.workflow.job import Job


def run(job: Job[Settings]) -> None:
    import_module(job.details["simulator"]).write_demo(job.out, job.seed)
