"""What the simulated spatial samples share: curved layers around a round lesion, and counts drawn by kind."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_BLOCK_ENTRIES = 4_000_000


def planted_layers(places: NDArray[np.floating], n_domains: int) -> NDArray[np.intp]:
    """The wavy layer at each place of the unit square. All domains but the last are layers."""
    x, y = places.T
    return np.clip((y + 0.06 * np.sin(7 * x)) * (n_domains - 1), 0, n_domains - 2).astype(np.intp)


def planted_domains(places: NDArray[np.floating], n_domains: int) -> NDArray[np.intp]:
    """The layers, with the lesion on top as the last domain."""
    in_lesion = np.hypot(*(places - (0.68, 0.5)).T) < 0.17
    return np.where(in_lesion, n_domains - 1, planted_layers(places, n_domains))


def domain_names(n_domains: int) -> NDArray[np.str_]:
    return np.array([*(f"layer {number}" for number in range(1, n_domains)), "lesion"])


def marker_profiles(n_kinds: int, n_genes: int, fold: float, rng: np.random.Generator) -> NDArray[np.float64]:
    """Each kind's share of counts by gene. Gene g marks kind g mod 2 `n_kinds`, so half mark none."""
    is_marker = np.arange(n_genes) % (2 * n_kinds) == np.arange(n_kinds)[:, None]
    profiles = rng.lognormal(sigma=0.7, size=n_genes) * np.where(is_marker, fold, 1)
    return profiles / profiles.sum(axis=1, keepdims=True)


def draw_counts(
    profiles: NDArray[np.float64], kinds: NDArray[np.integer], depth: float, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Poisson counts, about `depth` a row. They are drawn one by one, so that empty entries cost nothing."""
    n_kinds, n_genes = profiles.shape
    edges = (np.cumsum(profiles, axis=1) + np.arange(n_kinds)[:, None]).ravel()
    blocks = []
    for block in np.array_split(kinds, int(len(kinds) * depth // _BLOCK_ENTRIES) + 1):
        totals = rng.poisson(depth * rng.lognormal(sigma=0.3, size=len(block)))
        genes = np.searchsorted(edges, np.repeat(block, totals) + rng.random(totals.sum())) % n_genes
        starts = np.concatenate([[0], np.cumsum(totals)])
        counts = sparse.csr_matrix((np.ones(len(genes), np.int32), genes, starts), (len(block), n_genes))
        counts.sum_duplicates()
        blocks.append(counts)
    return sparse.vstack(blocks, format="csr")


def spelled(numbers: NDArray[np.integer], letters: str, length: int) -> list[str]:
    """Numbers as barcodes, with 10x's suffix."""
    digits = numbers[:, None] // len(letters) ** np.arange(length - 1, -1, -1) % len(letters)
    words = np.frombuffer(letters.encode(), np.uint8)[digits].view(f"S{length}").ravel()
    return [f"{word.decode()}-1" for word in words]
