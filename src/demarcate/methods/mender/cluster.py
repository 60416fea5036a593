"""From contexts to domains, nested at several resolutions."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.domains.consensus import Start
from demarcate.core.domains.decide import supported_domains
from demarcate.core.domains.leiden import leiden_domains
from demarcate.core.domains.partition import (
    SURPLUS,
    Domains,
    check_number_of_domains,
    finish_domains,
    fit_domains,
)
from demarcate.core.domains.settings import MAX_DOMAINS
from demarcate.core.expression import column_moments
from demarcate.core.leiden import leiden, neighbour_graph
from demarcate.core.pca import fit_pca
from demarcate.core.rows import by_rows, named_from_one, rows_to_fit
from demarcate.errors import InputError, concern
from demarcate.io.spatial.slices import fit_groups
from demarcate.methods.mender.composition import ring_composition
from demarcate.methods.mender.embed import ContextModel
from demarcate.methods.mender.information import merge_by_information
from demarcate.methods.mender.layout import Layout
from demarcate.methods.mender.refine import refine
from demarcate.methods.mender.settings import MenderSettings
from demarcate.methods.mender.stored import StateModel, States, restored

_STARTS = [Start(slice(None), surplus) for surplus in SURPLUS] * 3
_MOST_STATES_TESTED = 60
_NEIGHBOURS = 15
_LEAST_KEPT = 0.1


def find_nested_domains(cells: AnnData, settings: MenderSettings, seed: int) -> pd.DataFrame:
    """After `add_context`: each cell's `domain`, `confidence` and `domain_<k>`. Tables go to `uns`."""
    learned, states = cells.uns["mender"], cells.obsm["mender_states"]
    layout, groups = Layout.of(cells, learned["rings"]), fit_groups(cells, settings.joint)
    found, tables = [], []
    for group, rows in enumerate(groups):
        context = restored(ContextModel, learned["contexts"][str(group)])
        picked, part = slice(None) if len(groups) == 1 else rows, layout.part(rows)
        embedding = cells.obsm["X_mender"][picked, : context.n_components]
        domains = _find_domains(embedding, states[picked], part, context, settings, seed)
        names = restored(StateModel, learned["states"][str(group)]).names
        composition = ring_composition(domains.labels, states[picked, 0], names, part, context.n_rings, seed)
        found.append(domains)
        decided = {"evidence": domains.evidence, "structure": domains.structure}
        tables.append({"composition": composition, "tree": _tree(domains), **decided})
    for name in tables[0]:
        parts = {group: table[name] for group, table in enumerate(tables) if table[name] is not None}
        if parts:
            learned[name] = parts[0] if settings.joint else _by_slice(parts, learned["rings"])
    confidence = np.empty(cells.n_obs, np.float32)
    for rows, domains in zip(groups, found, strict=True):
        confidence[rows] = domains.confidence
    most = max(domains.n_domains for domains in found)
    coarser = {
        f"domain_{number}": _level(number, groups, found) for number in _nested_numbers(most, settings)
    }
    return pd.DataFrame({"domain": _level(most, groups, found), "confidence": confidence, **coarser})


def _find_domains(
    embedding: NDArray[np.float32],
    states: States,
    layout: Layout,
    context: ContextModel,
    settings: MenderSettings,
    seed: int,
) -> Domains:
    n_domains, graph = _attainable(embedding, settings), layout.rings(1 if layout.hops else 2).graph()
    return supported_domains(
        partial(_divide, embedding, states, layout, graph, context, settings, seed),
        embedding,
        [slice(None)] if settings.clustering == "mixture" else [],
        lambda rows: _indicators(states[rows]),
        graph,
        layout.slices,
        n_domains=n_domains,
        resolution=settings.resolution,
        seed=seed,
    )


def _indicators(states: States) -> NDArray[np.float32]:
    """A column for each state. Of many, the directions in which the cells differ most, over all sets."""
    cells, counted = np.nonzero(states >= 0)[0], states[states >= 0]
    shape = len(states), max(int(states.max()), 0) + 1
    members = sparse.csr_array((np.ones(len(cells), np.float32), (cells, counted)), shape)
    if shape[1] <= _MOST_STATES_TESTED or not column_moments(members)[1].any():
        indicators = members.toarray()
    else:
        indicators = fit_pca(members, _MOST_STATES_TESTED, scale=False).project(members)
    # Where the uncounted cells lie is no structure.
    is_counted = states[:, 0] >= 0
    return (indicators - is_counted @ indicators / max(is_counted.sum(), 1)) * is_counted[:, None]


def _divide(
    embedding: NDArray[np.float32],
    states: States,
    layout: Layout,
    graph: sparse.csr_array,
    context: ContextModel,
    settings: MenderSettings,
    seed: int,
    n_domains: int | None,
) -> Domains:
    if settings.clustering == "leiden":
        domains = leiden_domains(
            embedding, graph, n_domains=n_domains, resolution=settings.resolution, seed=seed, votes=0
        )
        if not settings.refine:
            return replace(domains, levels=merge_by_information(states, domains.labels, domains.n_domains))
        posteriors = np.eye(domains.n_domains, dtype=np.float32)[domains.labels]
    else:
        n_domains = n_domains or _number_of_communities(embedding, settings.resolution or 1, seed)
        ensemble = fit_domains(
            embedding, graph, n_domains, _STARTS, seed=seed, merge=merge_by_information, features=states
        )
        posteriors = by_rows(lambda rows: ensemble.posteriors(embedding[rows]), len(embedding))
    labels = _likeliest(posteriors)
    cells = np.arange(len(labels))
    if settings.refine:
        refined = refine(posteriors, states, context.n_states, layout, context.n_rings)
        labels = _without_losses(labels, _likeliest(refined), posteriors.shape[1])
        support = (posteriors[cells, labels] + refined[cells, labels]) / 2
    else:
        support = posteriors[cells, labels]
    return finish_domains(
        labels,
        support * _informed(states, graph),
        graph,
        states,
        n_domains=posteriors.shape[1],
        votes=0,
        merge=merge_by_information,
    )


def _informed(states: States, graph: sparse.csr_array) -> NDArray[np.float32] | float:
    """1 where at least half of the cells around are counted, and less as fewer are."""
    if (is_counted := states[:, 0] >= 0).all():
        return 1.0
    shares = (graph @ is_counted.astype(np.float32) + is_counted) / (np.diff(graph.indptr) + 1)
    return np.minimum(2 * shares, 1).astype(np.float32)


def _attainable(embedding: NDArray[np.float32], settings: MenderSettings) -> int | None:
    """The number of domains, lowered for a slice that is too small or too uniform to have as many."""
    asked = settings.n_domains
    if settings.joint:
        check_number_of_domains(asked, len(embedding))
    distinct = len(np.unique(embedding[:: 1 + len(embedding) // 20_000].round(4), axis=0))
    if distinct < (asked or 2):
        concern(f"{len(embedding):,} cells have only {distinct} different contexts, and so no more domains.")
        return distinct
    return asked


def _number_of_communities(embedding: NDArray[np.float32], resolution: float, seed: int) -> int:
    """Leiden cuts such smooth features in arbitrary places, so only its number is taken."""
    rows = rows_to_fit(len(embedding), np.random.default_rng(seed))
    communities = leiden(neighbour_graph(embedding[rows], _NEIGHBOURS, seed=seed), resolution, seed=seed)
    return min(int(communities.max()) + 1, MAX_DOMAINS)


def _likeliest(posteriors: NDArray[np.float32]) -> NDArray[np.intp]:
    return by_rows(lambda rows: posteriors[rows].argmax(axis=1), len(posteriors))


def _without_losses(before: NDArray[np.intp], refined: NDArray[np.intp], n_domains: int) -> NDArray[np.intp]:
    """A domain of small patches, which its neighbours would wipe out, is kept."""
    sizes_before, sizes = (np.bincount(found, minlength=n_domains) for found in (before, refined))
    return np.where((sizes < _LEAST_KEPT * sizes_before)[before], before, refined)


def _nested_numbers(n_domains: int, settings: MenderSettings) -> list[int]:
    if too_many := [number for number in settings.nested if number > n_domains]:
        raise InputError(
            f"`nested` asks for {too_many[0]} domains, but levels are merged from the {n_domains} found. "
            "Set `n_domains` to the finest level."
        )
    halves = [n_domains >> shift for shift in range(1, n_domains.bit_length() - 1)]
    return sorted(set(settings.nested or halves), reverse=True)


def _level(number: int, groups: list[NDArray[np.intp]], found: list[Domains]) -> pd.Categorical:
    codes = np.empty(sum(map(len, groups)), np.int16)
    for rows, domains in zip(groups, found, strict=True):
        codes[rows] = domains.levels[min(number, domains.n_domains) - 1][domains.labels]
    return named_from_one(codes, number)


def _tree(domains: Domains) -> pd.DataFrame:
    """For each number of domains, the coarser domain that each one falls in."""
    counts, members = np.indices(domains.levels.shape).reshape(2, -1) + 1
    return pd.DataFrame({"n_domains": counts, "domain": members, "merged_into": domains.levels.ravel() + 1})


def _by_slice(tables: dict[int, pd.DataFrame], slices: pd.DataFrame) -> pd.DataFrame:
    named = [table.assign(**slices.iloc[group][["sample", "slice"]]) for group, table in tables.items()]
    joined = pd.concat(named, ignore_index=True)
    return joined[["sample", "slice", *joined.columns[:-2]]]
