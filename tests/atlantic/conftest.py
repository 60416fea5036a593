from pathlib import Path

import cooler
import pytest
from scipy import sparse

from demarcate.io.contacts.reading import open_contacts
from demarcate.io.contacts.text import one_chromosome
from demarcate.io.sample import Sample
from demarcate.methods.atlantic.preprocess import balanced_bands
from demarcate.methods.atlantic.settings import MapSettings
from demarcate.simulate.contacts import plant_tads, write_cool


@pytest.fixture(scope="session")
def genome():
    return {"chr1": plant_tads(9_010_000, 0), "chr2": plant_tads(5_000_000, 1)}


@pytest.fixture(scope="session")
def cool(genome, tmp_path_factory):
    """The planted genome in 25 kb bins."""
    path = tmp_path_factory.mktemp("contacts") / "planted.cool"
    write_cool(path, genome, 25_000, 40_000, 0)
    return path


@pytest.fixture(scope="session")
def dense(cool):
    """chr1 as cooler reads it."""
    return cooler.Cooler(str(cool)).matrix(balance=False).fetch("chr1").astype(float)


@pytest.fixture(scope="session")
def opened():
    return lambda path, bin_size=None, **columns: open_contacts(
        Sample(sample="s", path=path, **columns), bin_size
    )


@pytest.fixture(scope="session")
def band_of():
    """The band of a dense matrix."""

    def band(matrix, bin_size=25_000, **settings):
        contacts = one_chromosome(Path("m"), sparse.csr_array(matrix), "chr1", bin_size)
        return next(balanced_bands(contacts, MapSettings(bin_size=bin_size, **settings), {}))

    return band
