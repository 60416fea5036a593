"""Score every sample's TADs, compare the samples, and write the result files."""

import json
from typing import Any

from demarcate.errors import InputError
from demarcate.io.contacts.peaks import genome_of, read_calls
from demarcate.io.contacts.source import MapFacts
from demarcate.methods.atlantic.calls import Calls
from demarcate.report.summary import Summary
from demarcate.report.tads.description import describe_caller
from demarcate.workflow.chains.atlantic.handover import CALLS, FACTS, read_bands, read_groups
from demarcate.workflow.chains.atlantic.scoring import Scoring
from demarcate.workflow.job import Job


def run(job: Job[Any]) -> None:
    summary = Summary(job.out)
    scoring = Scoring(summary)
    for number, sample in enumerate(job.samples):
        bands, calls = job.inputs[2 * number : 2 * number + 2]
        stored = json.loads((bands / FACTS).read_text(encoding="utf-8"))
        genome = genome_of(sample, MapFacts(**stored["map"]))
        reference = None
        if job.settings.reference:
            path = job.files[number] if job.files else job.inputs[-1] / f"{sample.sample}.tads.bed"
            if not path.is_file():
                raise InputError(f"Reference {job.settings.reference} has no TADs of sample {sample.sample}.")
            reference = read_calls(path, genome, stored["bin_size"])
        called = zip(read_bands(bands), (Calls(**group) for group in read_groups(calls / CALLS)), strict=True)
        scoring.add(sample, genome, stored["bin_size"], called, stored["skipped"], reference)
    describe_caller(summary, job.settings)
    scoring.finish()
    summary.write()
