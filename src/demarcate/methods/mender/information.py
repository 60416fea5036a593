"""Merging groups of cells so as to lose the least of what they tell about the cells' states.

This is the agglomerative information bottleneck (Slonim and Tishby 1999). It looks at a group's cells, not
their surroundings, so a seam between two domains, which has no cells of its own kind, is soon merged away.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy


def state_table(
    states: NDArray, labels: NDArray[np.integer], n_groups: int, n_states: int
) -> NDArray[np.intp]:
    """(groups, states): how many cells of each group have each state."""
    pairs = labels.astype(np.intp)[:, None] * n_states + states
    return np.bincount(pairs[states >= 0], minlength=n_groups * n_states).reshape(n_groups, n_states)


def merge_by_information(states: NDArray, labels: NDArray[np.integer], n_groups: int) -> NDArray[np.intp]:
    """Row k - 1 of the result gives each group's number when k are left."""
    table = state_table(states, labels, n_groups, int(states.max()) + 1).astype(float)
    losses = np.array([_losses(table, group) for group in range(n_groups)])
    path = np.zeros((n_groups, n_groups), dtype=np.intp)
    path[-1] = owners = np.arange(n_groups)
    for left in range(n_groups - 1, 0, -1):
        kept, merged = sorted(divmod(int(losses.argmin()), n_groups))
        owners = np.where(owners == merged, kept, owners)
        table[kept] += table[merged]
        losses[kept] = losses[:, kept] = np.where(owners == np.arange(n_groups), _losses(table, kept), np.inf)
        losses[merged] = losses[:, merged] = np.inf
        path[left - 1] = np.unique(owners, return_inverse=True)[1]
    return path


def _losses(table: NDArray[np.float64], group: int) -> NDArray[np.float64]:
    """What merging `group` with each other group would cost."""
    losses = _entropies(table + table[group]) - _entropies(table) - _entropies(table[group])
    losses[group] = np.inf
    return losses


def _entropies(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    sizes = counts.sum(axis=-1)
    return xlogy(sizes, sizes) - xlogy(counts, counts).sum(axis=-1)
