"""Score another tool's TADs on the sample's own contact map."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from demarcate.errors import InputError, concern
from demarcate.io.contacts.band import Band
from demarcate.io.contacts.peaks import ByChromosome, genome_of, read_calls
from demarcate.io.contacts.reading import open_contacts
from demarcate.io.contacts.source import ContactFile
from demarcate.io.genomes import chromosome_key
from demarcate.methods.atlantic.calls import Calls, with_tracks
from demarcate.methods.atlantic.preprocess import balanced_bands
from demarcate.methods.atlantic.settings import MapSettings
from demarcate.report.summary import Summary
from demarcate.workflow.chains.atlantic.scoring import Scoring
from demarcate.workflow.job import Job


def score(job: Job[Any], paths: dict[str, Path], summary: Summary) -> None:
    scoring = Scoring(summary)
    for sample in job.samples:
        contacts = open_contacts(sample, job.settings.bin_size)
        bin_size = contacts.bin_size_for(job.settings.bin_size)
        genome = genome_of(sample, contacts.facts)
        theirs = read_calls(paths[sample.sample], genome, bin_size)
        skipped: dict[str, str] = {}
        called = _on_the_map(theirs, paths[sample.sample], contacts, bin_size, skipped)
        scoring.add(sample, genome, bin_size, called, skipped)
    summary.describe(
        "TADs of another tool were scored with their ends moved to the nearest edge of a bin.", []
    )
    scoring.finish()


def _on_the_map(
    theirs: ByChromosome, path: Path, contacts: ContactFile, bin_size: int, skipped: dict[str, str]
) -> Iterator[tuple[Band, Calls]]:
    names = tuple(name for name in contacts.lengths if chromosome_key(name) in theirs)
    skipped.update({name: "not in the other tool's file" for name in contacts.lengths if name not in names})
    if max(np.diff(spans).max() for spans in theirs.values()) < bin_size:
        raise InputError(f"{path} has no TAD as long as a bin ({bin_size} bp). Give positions in base pairs.")
    n_lost = 0
    for band in balanced_bands(contacts, MapSettings(bin_size=bin_size, chromosomes=names), skipped):
        edges = band.edges(theirs[chromosome_key(band.chrom)])
        n_lost += int((edges[:, 0] == edges[:, 1]).sum())
        yield band, with_tracks(band, np.unique(edges[edges[:, 0] < edges[:, 1]], axis=0))
    if n_lost:
        concern(f"{n_lost:,} TADs of {path.name} fill no bin of {bin_size} bp and are not scored.")
