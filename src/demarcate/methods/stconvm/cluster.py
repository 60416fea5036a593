"""From the embedding to domains."""

from collections.abc import Callable

import numpy as np
from anndata import AnnData
from scipy import sparse

from demarcate.core.domains import Domains, assign, check_number_of_domains, find_domains, finish_domains
from demarcate.core.domains_number import weigh_numbers
from demarcate.core.domains_store import store_domains
from demarcate.core.mixture import most_likely_mixture, rows_to_fit
from demarcate.io.spatial.slices import fit_groups, slice_codes, slices_of
from demarcate.methods.stconvm.graphs import nearest_graph
from demarcate.methods.stconvm.groups import Features, block_of
from demarcate.methods.stconvm.settings import LeidenSettings, StconvmSettings

_SURPLUS = (1.2, 1.4, 1.6, 1.8)
_STARTS = 24


def add_domains(adata: AnnData, embedding: Features, settings: StconvmSettings, seed: int) -> None:
    _add(adata, embedding, settings.joint, lambda block, graph: partition(block, graph, settings, seed))


def add_leiden_clusters(adata: AnnData, embedding: Features, settings: LeidenSettings, seed: int) -> None:
    """The non-spatial baseline: positions bear only on the confidence, never on the labels."""
    from demarcate.core.domains_leiden import leiden_domains

    def leiden(block: Features, graph: sparse.csr_array) -> Domains:
        return leiden_domains(
            block, graph, n_domains=settings.n_domains, resolution=settings.resolution, seed=seed, votes=0
        )

    _add(adata, embedding, settings.joint, leiden)


def _add(
    adata: AnnData, embedding: Features, joint: bool, find: Callable[[Features, sparse.csr_array], Domains]
) -> None:
    positions, slices = np.asarray(adata.obsm["spatial"], dtype=np.float64), slice_codes(adata)
    groups = fit_groups(adata, joint)
    found = [find(block_of(embedding, rows), nearest_graph(positions[rows], slices[rows])) for rows in groups]
    store_domains(adata, groups, found, [one.title for one in slices_of(adata)])


def partition(embedding: Features, graph: sparse.csr_array, settings: StconvmSettings, seed: int) -> Domains:
    n_domains, votes = settings.n_domains, settings.votes
    if settings.resolution is not None:
        from demarcate.core.domains_leiden import leiden_domains

        return leiden_domains(
            embedding, graph, n_domains=None, resolution=settings.resolution, seed=seed, votes=votes
        )
    if settings.clustering == "consensus":
        return find_domains(
            embedding,
            graph,
            n_domains,
            seed=seed,
            surplus=_SURPLUS,
            starts=_STARTS,
            votes=votes,
            by_contact=True,
        )
    check_number_of_domains(n_domains, len(embedding))
    rng, evidence = np.random.default_rng(seed), None
    fitted = embedding[rows_to_fit(len(embedding), rng)]
    if n_domains is None:
        evidence = weigh_numbers(fitted, fitted, surplus=1, seed=seed)
        n_domains = int(evidence.loc[evidence["chosen"], "n_domains"].item())
    labels, support = assign(most_likely_mixture(fitted, n_domains, rng=rng), embedding)
    return finish_domains(
        labels, support, graph, embedding, n_domains=n_domains, votes=votes, evidence=evidence
    )
