"""ATLANTIC from Python."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from demarcate.analysis.called_maps import CalledMap
from demarcate.analysis.compartment_signs import CompartmentSigns
from demarcate.analysis.tad_evaluation import TadEvaluation, evaluate_tads
from demarcate.api.parameters import with_settings
from demarcate.errors import InputError, examples
from demarcate.io.bundle import read_each
from demarcate.io.contacts.band import Band
from demarcate.io.contacts.peaks import genome_of, read_peaks
from demarcate.io.contacts.reading import open_contacts
from demarcate.io.contacts.source import ContactFile
from demarcate.io.sample import Sample
from demarcate.methods.atlantic.cluster import cluster
from demarcate.methods.atlantic.embed import embed
from demarcate.methods.atlantic.preprocess import balanced_bands, write_bands
from demarcate.methods.atlantic.settings import AtlanticSettings
from demarcate.methods.atlantic.tables import Domains, as_tables, joined, read_domains, write_calls

File = str | os.PathLike[str]
WORKFLOW_ONLY = ("reference", "regions", "genes", "tracks")


@with_settings(AtlanticSettings, without=WORKFLOW_ONLY)
def atlantic(
    contacts: Any,
    *,
    chrom: str | None = None,
    peaks: Mapping[str, File] | None = None,
    genome: str | None = None,
    seed: int = 0,
    settings: AtlanticSettings,
) -> Domains:
    """Call TADs by density clustering (Gong et al. 2024), chromosome by chromosome.

    `contacts` is a path, what `demarcate.read` gives for one, a `cooler.Cooler`, or one chromosome's square
    matrix, dense or sparse, which needs `chrom` and `bin_size`. `peaks` names BED files, which make the A
    compartment positive; `genome` is their build and the map's. Nothing is random, so every `seed` gives the
    same result.

    Returns the tables `.tads`, `.sub_tads`, `.tree`, `.boundaries`, `.insulation`, `.strength` and
    `.compartments`. The input is not changed.
    """
    opened, settings = _opened(contacts, chrom, settings, "demarcate.atlantic")
    marks = {}
    if peaks or genome:
        sample = _sample(opened.path.name, opened, peaks, genome, "demarcate.atlantic")
        build = genome_of(sample, opened.header)
        marks = {mark: read_peaks(source, build) for mark, source in sample.peaks.items()}
    bands = balanced_bands(opened, settings, {})
    signed = (replace(band, compartments=CompartmentSigns().signed(band, marks)[0]) for band in bands)
    return joined(as_tables(band, cluster(band, embed(band, settings), settings)) for band in signed)


@dataclass(frozen=True)
class ComparedTads(TadEvaluation):
    domains: dict[str, Domains]
    """What `demarcate.atlantic` gives for each sample."""


@with_settings(AtlanticSettings, without=WORKFLOW_ONLY)
def compare_tads(
    maps: Mapping[str, Any],
    conditions: Mapping[str, str] | None = None,
    *,
    chrom: str | None = None,
    peaks: Mapping[str, File] | None = None,
    genome: str | None = None,
    settings: AtlanticSettings,
) -> ComparedTads:
    """Call the TADs of several samples, and test which boundaries differ from the first sample's condition.

    `maps` has each sample's contacts by its name, in any form that `demarcate.atlantic` takes, and
    `conditions` each sample's condition. Without it, each sample is a condition of its own.

    Returns the workflow's tables, such as `.boundary_changes`, `.strength_changes`, `.agreement`,
    `.contact_decay` and `.pileups`, and each sample's `.domains`.
    """
    with called(maps, conditions, chrom, peaks, genome, settings, "demarcate.compare_tads") as found:
        evaluation = evaluate_tads(found, settings, {})
        domains = {
            one.name: replace(read_domains(one.calls_file), compartments=evaluation.compartments[one.name])
            for one in found
        }
    return ComparedTads(**vars(evaluation), domains=domains)


@contextmanager
def called(
    maps: Mapping[str, Any],
    conditions: Mapping[str, str] | None,
    chrom: str | None,
    peaks: Mapping[str, File] | None,
    genome: str | None,
    settings: AtlanticSettings,
    place: str,
) -> Iterator[list[CalledMap]]:
    """The maps with their calls, in a temporary folder, so that memory holds few chromosomes at a time."""
    if not isinstance(maps, Mapping) or not maps:
        raise InputError(f"{place}: give the maps by name, as in {{'control': 'control.mcool'}}.")
    if conditions is not None and (not isinstance(conditions, Mapping) or set(conditions) != set(maps)):
        raise InputError(f"{place}: `conditions` must map each of {examples(maps, 10)} to its condition.")
    with TemporaryDirectory() as folder:
        found = []
        for number, (name, contacts) in enumerate(maps.items()):
            opened, own = _opened(contacts, chrom, settings, place)
            sample = _sample(name, opened, peaks, genome, place, conditions[name] if conditions else None)
            one = CalledMap(sample, Path(folder, f"{number}.bands.h5"), Path(folder, f"{number}.calls.h5"))
            write_bands(one.bands_file, opened, own)
            bands = read_each(one.bands_file, "bands", Band)
            write_calls(one.calls_file, ((band, cluster(band, embed(band, own), own)) for band in bands))
            found.append(one)
        yield found


def existing_files(files: Mapping[str, File] | None, parameter: str, place: str) -> dict[str, Path]:
    named = {} if files is None else files
    if not isinstance(named, Mapping) or not all(
        isinstance(file, str | os.PathLike) for file in named.values()
    ):
        raise InputError(f"{place}: give `{parameter}` as paths by name, as in {{'CTCF': 'path/to/file'}}.")
    paths = {str(name): Path(file).expanduser() for name, file in named.items()}
    if missing := [path for path in paths.values() if not path.is_file()]:
        raise InputError(f"{place}: {missing[0]} is not a file. Correct `{parameter}`.")
    return paths


def _sample(
    name: str,
    contacts: ContactFile,
    peaks: Mapping[str, File] | None,
    genome: str | None,
    place: str,
    condition: str | None = None,
) -> Sample:
    files = existing_files(peaks, "peaks", place)
    marks = {mark: {"path": path, "genome": genome} for mark, path in files.items()}
    return Sample.checked(
        {"sample": name, "path": contacts.path, "condition": condition, "genome": genome, "peaks": marks},
        place,
    )


def _opened(
    contacts: Any, chrom: str | None, settings: AtlanticSettings, place: str
) -> tuple[ContactFile, AtlanticSettings]:
    """With the settings for it: a `Cooler` stands for one bin size of its file."""
    if hasattr(contacts, "uri") and hasattr(contacts, "binsize"):
        settings = settings.model_copy(update={"bin_size": settings.bin_size or contacts.binsize})
        contacts = contacts.uri
    if isinstance(contacts, ContactFile):
        return contacts, settings
    if isinstance(contacts, str | os.PathLike):
        path = Path(contacts).expanduser()
        sample = Sample.checked({"sample": path.name, "path": path, "chrom": chrom}, place)
        return open_contacts(sample, settings.bin_size), settings
    if chrom is None or settings.bin_size is None or np.ndim(contacts) != 2:
        raise InputError(f"{place}: give a path, or a square matrix with `chrom` and `bin_size`.")
    from demarcate.io.contacts.text import one_chromosome

    matrix = sparse.csr_array(contacts, dtype=np.float32, copy=True)
    matrix.data[np.isnan(matrix.data)] = 0
    return one_chromosome(Path("the matrix"), matrix, chrom, settings.bin_size), settings
