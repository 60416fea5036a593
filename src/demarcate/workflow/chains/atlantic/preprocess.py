"""Read and balance each chromosome of one sample."""

import json

from demarcate.core.progress import progress
from demarcate.io.contacts.reading import open_contacts
from demarcate.methods.atlantic.preprocess import balanced_bands
from demarcate.methods.atlantic.settings import MapSettings
from demarcate.workflow.chains.atlantic.handover import FACTS, write_bands
from demarcate.workflow.job import Job


def run(job: Job[MapSettings]) -> None:
    contacts = open_contacts(job.samples[0], job.settings.bin_size)
    skipped: dict[str, str] = {}
    write_bands(job.out, progress(balanced_bands(contacts, job.settings, skipped), "Balancing chromosomes"))
    bin_size = contacts.bin_size_for(job.settings.bin_size)
    facts = {"map": vars(contacts.facts), "bin_size": bin_size, "skipped": skipped}
    (job.out / FACTS).write_text(json.dumps(facts), encoding="utf-8")
