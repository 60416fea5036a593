"""Hand another tool's result to the scoring of the method that makes the same kind."""

from pathlib import Path

from demarcate.errors import InputError
from demarcate.io.contacts.recognise import contact_format
from demarcate.io.tables import find_column, read_table
from demarcate.report.summary import Summary
from demarcate.workflow.chains.external.settings import ExternalSettings
from demarcate.workflow.job import Job


def run(job: Job[ExternalSettings]) -> None:
    paths = {name: Path(path) for name, path in job.details["paths"].items()}
    first = next(iter(paths.values()))
    kind = _kind_of(first, job.samples[0].path if job.samples else None)
    if kind == "risk":
        from demarcate.workflow.chains.hgsurvnet.external import score

        paths = {"all": first}
    elif kind == "domain":
        from demarcate.workflow.chains.domains.external import score
    elif kind == "cluster":
        from demarcate.workflow.chains.wnn.external import score
    else:
        from demarcate.workflow.chains.atlantic.external import score
    summary = Summary(job.out)
    score(job, paths, summary)
    summary.write()


def _kind_of(path: Path, sample_path: Path | None) -> str:
    if {".bed", ".bedpe"} & {suffix.lower() for suffix in path.suffixes}:
        return "tads"
    columns = read_table(path, expect=("id", "domain", "cluster", "patient", "risk")).columns
    for kind in ("risk", "domain", "cluster"):
        if find_column(columns, kind):
            return kind
    if sample_path is not None and contact_format(sample_path):
        return "tads"
    raise InputError(
        f"{path} has no column domain, cluster or risk. Name its result so, or give TADs as a .bed file."
    )
