"""Moving the borders of domains to where the cells' own states change.

A context blurs each border over several cells. This is mean-field EM for a Potts model: each domain has
its own frequencies of states, and a cell's domain follows from its state and its neighbours' states and
domains.
"""

import math
from dataclasses import replace
from functools import partial

import numba
import numpy as np
from numpy.typing import NDArray

from demarcate.core.parallel import in_threads
from demarcate.core.rows import by_rows
from demarcate.methods.mender.layout import Layout
from demarcate.methods.mender.rings import RingBlock, gaussian_weights
from demarcate.methods.mender.stored import States

_ROUNDS = 10
_CELLS_PER_PART = 100_000
_PULL_OF_DOMAINS = 8.0
_PULL_OF_STATES = 2.0
_KERNEL = 2.5 / 6
"""The standard deviation, as a share of the reach."""
_PRIOR_CELLS = 20
"""So many cells of the overall mix join each domain, so that no state is impossible in it."""


def refine(
    first: NDArray[np.float32], states: States, n_states: int, layout: Layout, n_rings: int
) -> NDArray[np.float32]:
    """Improve the probabilities `first` (cells, domains). `n_rings` is that of the context; half are used."""
    rings = layout.rings(math.ceil(n_rings / 2))
    # In the rings' own order, neighbours lie close in memory too.
    states, places = _taken(states, rings.order), rings.places

    def sorted_block(run: NDArray[np.intp]) -> RingBlock:
        return replace(block := rings.block(run), centres=run, cells=places[block.cells])

    blocks = list(in_threads(sorted_block, rings.runs(), "Finding neighbours"))
    weights = gaussian_weights(rings.n_rings, np.array([_KERNEL * rings.n_rings])).ravel()
    posteriors, messages = (
        _taken(first, rings.order),
        np.zeros((len(first), 4 * math.ceil(first.shape[1] / 4)), np.float32),
    )

    parts = [slice(start, start + _CELLS_PER_PART) for start in range(0, len(first), _CELLS_PER_PART)]

    def prepare(evidence: NDArray[np.float32], rows: slice) -> None:
        _prepare(states[rows], evidence, posteriors[rows], messages[rows])

    def update(block: RingBlock) -> None:
        _update(block.centres, block.bounds, block.cells, block.rings, weights, messages, posteriors)

    for _ in range(_ROUNDS):
        tables = in_threads(lambda rows: _tally(posteriors[rows], states[rows], n_states), parts, "Tallying")
        table = np.sum(list(tables), axis=0)
        table += _PRIOR_CELLS * states.shape[1] * (table.sum(axis=1, keepdims=True) + 1) / (table.sum() + 1)
        # The sets of states describe the same cell, so their evidence is averaged and not added.
        evidence = (np.log(table / table.sum(axis=0)) / states.shape[1]).astype(np.float32)
        list(in_threads(partial(prepare, evidence), parts, "Weighing states"))
        list(in_threads(update, blocks, "Refining borders"))
    return _taken(posteriors, places)


def _taken(values: NDArray, rows: NDArray[np.integer]) -> NDArray:
    values = np.ascontiguousarray(values)
    return by_rows(lambda some: values.take(rows[some], axis=0), len(rows))


@numba.njit(cache=True, nogil=True)
def _tally(posteriors: NDArray, states: NDArray, n_states: int) -> NDArray[np.float64]:
    table = np.zeros((n_states, posteriors.shape[1]))
    for cell in range(len(states)):
        for state in states[cell]:
            if state >= 0:
                for domain in range(posteriors.shape[1]):
                    table[state, domain] += posteriors[cell, domain]
    return table


@numba.njit(cache=True, nogil=True)
def _prepare(states: NDArray, evidence: NDArray, posteriors: NDArray, messages: NDArray) -> None:
    """Write what each cell tells its neighbours, and leave its own log-likelihoods in `posteriors`."""
    for cell in range(len(states)):
        for domain in range(posteriors.shape[1]):
            own = np.float32(0)
            for column in range(states.shape[1]):
                if states[cell, column] >= 0:
                    own += evidence[states[cell, column], domain]
            messages[cell, domain] = _PULL_OF_DOMAINS * posteriors[cell, domain] + _PULL_OF_STATES * own
            posteriors[cell, domain] = own


@numba.njit(cache=True, nogil=True, fastmath=True)
def _update(
    centres: NDArray,
    bounds: NDArray,
    cells: NDArray,
    rings: NDArray,
    weights: NDArray,
    messages: NDArray,
    posteriors: NDArray,
) -> None:
    n_domains = posteriors.shape[1]
    logits = np.empty(messages.shape[1], np.float32)
    for row, centre in enumerate(centres):
        pairs = range(np.uint64(bounds[row]), np.uint64(bounds[row + 1]))
        total, top = np.float32(0), np.float32(-1e30)
        for pair in pairs:
            total += weights[rings[pair]]
        # Four sums at a time stay in registers, and share the look-up of the neighbour.
        for first in range(np.uint64(0), np.uint64(n_domains), np.uint64(4)):
            a = b = c = d = np.float32(0)
            for pair in pairs:
                weight, message = weights[rings[pair]], messages[np.uint32(cells[pair]), first:]
                a, b = a + weight * message[0], b + weight * message[1]
                c, d = c + weight * message[2], d + weight * message[3]
            for offset, heard in enumerate((a, b, c, d)):
                logits[np.int64(first) + offset] = heard / total
        for domain in range(n_domains):
            logits[domain] += posteriors[centre, domain]
            top = max(top, logits[domain])
        total = np.float32(0)
        for domain in range(n_domains):
            logits[domain] = np.exp(max(logits[domain] - top, np.float32(-50)))
            total += logits[domain]
        for domain in range(n_domains):
            posteriors[centre, domain] = logits[domain] / total
