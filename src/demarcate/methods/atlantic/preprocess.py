"""From a contact file to balanced bands, a few chromosomes at a time."""

from collections.abc import Iterator
from pathlib import Path
from threading import Lock

import numpy as np
from scipy import sparse

from demarcate.core.parallel import few_at_a_time
from demarcate.core.progress import progress
from demarcate.errors import InputError, concern, examples
from demarcate.io.bundle import write_bundle
from demarcate.io.contacts.band import Band
from demarcate.io.contacts.source import COARSEST_BIN_SIZE, ContactFile, Pixels, stack_stripes, stripes_of
from demarcate.io.genomes import is_scaffold
from demarcate.methods.atlantic.balance import balance
from demarcate.methods.atlantic.compartments import far_structure
from demarcate.methods.atlantic.settings import BINS_PER_TAD, USUAL_TAD_SIZE, MapSettings
from demarcate.methods.atlantic.tad_size import round_tad_size, spacing_of_clear_boundaries, trial_bin_sizes

MIN_BINS = 10
MAX_WHOLE_BINS = 26_000
_FEWEST_DIAGONALS = 41
_MOST_TRIED = 30
# Contacts per TAD size below which weak boundaries drown in noise.
_SHALLOW = 2_000
_MOST_AT_ONCE = 3
# Not every format's reader may be shared between threads.
_READING = Lock()


def fitted_to(contacts: ContactFile, settings: MapSettings) -> MapSettings:
    """The settings with the `tad_size` and `bin_size` that this map gets."""
    bin_size = contacts.bin_size_for(settings.bin_size)
    tad_size = settings.tad_size or _measured_tad_size(contacts, settings)
    if not settings.bin_size:
        bin_size = contacts.nearest_bin_size(tad_size // BINS_PER_TAD)
    return settings.model_copy(update={"tad_size": tad_size, "bin_size": bin_size})


def _measured_tad_size(contacts: ContactFile, settings: MapSettings) -> int:
    """From the longest chromosome with contacts, at the bin size that shows the most clear boundaries."""
    names = contacts.names_for(settings.chromosomes) if settings.chromosomes else contacts.lengths
    near = MapSettings(max_distance=1, balance=settings.balance, tad_size=USUAL_TAD_SIZE)
    for chrom in sorted(names, key=lambda name: -contacts.lengths[name])[:_MOST_TRIED]:
        sizes = trial_bin_sizes(contacts, chrom, settings.bin_size or min(contacts.bin_sizes))
        bands = (_band(contacts, chrom, size, near, far=False) for size in sizes)
        spacings = [spacing_of_clear_boundaries(band) for band in bands if isinstance(band, Band)]
        if spacings or not sizes:
            return round_tad_size(min(spacings, default=np.inf))
    return USUAL_TAD_SIZE


def chosen_chromosomes(contacts: ContactFile, settings: MapSettings) -> tuple[int, list[str], dict[str, str]]:
    """The bin size, the chromosomes to read, and why each of the others is skipped."""
    bin_size = contacts.bin_size_for(settings.bin_size)
    names, skipped = [], {}
    for name in contacts.names_for(settings.chromosomes) if settings.chromosomes else contacts.lengths:
        if is_scaffold(name) and not settings.chromosomes and len(contacts.lengths) > 1:
            skipped[name] = "scaffold"
        elif contacts.lengths[name] <= (MIN_BINS - 1) * bin_size:
            skipped[name] = f"under {MIN_BINS} bins"
        elif settings.max_distance is None and contacts.lengths[name] > MAX_WHOLE_BINS * bin_size:
            raise InputError(
                f"{contacts.path}: {name} has more than {MAX_WHOLE_BINS:,} bins, too many for whole rows. "
                "Raise bin_size, or use the default preset."
            )
        else:
            names.append(name)
    return bin_size, names, skipped


def balanced_bands(contacts: ContactFile, settings: MapSettings, skipped: dict[str, str]) -> Iterator[Band]:
    """Each chromosome that can be called. The others are entered in `skipped`, with the reason."""
    settings = fitted_to(contacts, settings)
    bin_size, names, unread = chosen_chromosomes(contacts, settings)
    skipped.update(unread)
    depths, unsettled = [], []
    most = 1 if settings.max_distance is None else _MOST_AT_ONCE
    bands = few_at_a_time(lambda name: _band(contacts, name, bin_size, settings), names, most)
    for name, band in zip(names, bands, strict=True):
        if isinstance(band, str):
            skipped[name] = band
            continue
        are_counts = band.contacts.is_integer()
        depths.append(band.contacts / band.usable.sum() * 1e6 / bin_size if are_counts else np.inf)
        unsettled += [name] * (band.balance == "not converged")
        yield band
    file = contacts.path.name
    if not depths:
        reasons = examples((f"{name}: {why}" for name, why in skipped.items()), 5)
        raise InputError(
            f"{contacts.path} is too small or too sparse for TADs at {bin_size} bp ({reasons}). Give a "
            "deeper map, or other chromosomes."
        )
    if bin_size > COARSEST_BIN_SIZE:
        concern(f"{file} is read in bins of {bin_size / 1000:g} kb, which are as wide as many TADs.")
    if np.median(depths) * (settings.tad_size or USUAL_TAD_SIZE) / 1e6 < _SHALLOW:
        concern(
            f"{file} is shallow ({np.median(depths):,.0f} contacts per Mb): weak boundaries will be missed."
        )
    if unsettled:
        concern(
            f"{file}: balancing did not converge on {examples(unsettled)}; coverage was evened out roughly."
        )
    if missed := [name for name in skipped if settings.chromosomes]:
        concern(f"{file} has too few contacts on {examples(missed)}, which got no TADs.")


def write_bands(path: Path, contacts: ContactFile, settings: MapSettings) -> None:
    """A sample's balanced contacts between steps."""
    skipped: dict[str, str] = {}
    chromosomes: list[str] = []

    def bands() -> Iterator[Band]:
        for band in progress(balanced_bands(contacts, settings, skipped), "Balancing chromosomes"):
            chromosomes.append(band.chrom)
            yield band

    write_bundle(path, bands=bands(), chromosomes=chromosomes, skipped=skipped, header=contacts.header)


def _band(
    contacts: ContactFile, chrom: str, bin_size: int, settings: MapSettings, *, far: bool = True
) -> Band | str:
    with _READING:
        upper = contacts.matrix(chrom, bin_size)
    if not upper.nnz:
        return "no contacts"
    balanced = balance(upper, min_coverage=settings.min_coverage, rescale=settings.balance == "kr")
    if np.isfinite(balanced.weights).sum() < MIN_BINS:
        return f"under {MIN_BINS} bins with contacts"
    n_diagonals = len(balanced.weights)
    if settings.max_distance is not None:
        n_diagonals = min(n_diagonals, max(_FEWEST_DIAGONALS, settings.max_distance // bin_size + 1))
    total = float(upper.data.sum(dtype=float))
    by_row = stack_stripes(_near(upper, balanced.weights, n_diagonals), (upper.shape[0], n_diagonals))
    tad_size = settings.tad_size or USUAL_TAD_SIZE
    decay, compartments = (
        far_structure(upper, balanced.weights, tad_size / bin_size) if far else np.empty((2, 0))
    )
    del upper
    return Band(
        chrom,
        contacts.lengths[chrom],
        bin_size,
        by_row.tocsc(),
        balanced.weights,
        balanced.covered,
        total,
        balanced.state,
        tad_size,
        decay,
        compartments,
    )


def _near(upper: sparse.csr_array, weights: np.ndarray, n_diagonals: int) -> Iterator[Pixels]:
    usable = np.isfinite(weights)
    for rows, columns, values in stripes_of(upper):
        kept = (columns - rows < n_diagonals) & usable[rows] & usable[columns]
        rows, columns = rows[kept], columns[kept]
        yield rows, columns - rows, values[kept] * weights[rows] * weights[columns]
