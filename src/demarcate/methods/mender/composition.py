"""What each domain is made of, ring by ring."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demarcate.core.parallel import in_threads
from demarcate.core.rows import sums_by_group
from demarcate.methods.mender.information import state_table
from demarcate.methods.mender.layout import Layout

_MOST_CENTRES = 50_000


def ring_composition(
    labels: NDArray[np.int32],
    states: NDArray[np.int16],
    names: list[str],
    layout: Layout,
    n_rings: int,
    seed: int,
) -> pd.DataFrame:
    """domain, ring, state, mean_cells (around one cell of the domain) and share (of that ring).

    Ring 0 is the domain's own cells. The others are averaged over up to 50,000 cells.
    """
    n_domains, n_states, column = int(labels.max()) + 1, int(states.max()) + 1, states[:, None].copy()
    rings = layout.rings(n_rings)

    def summed(run: NDArray[np.intp]) -> NDArray[np.floating]:
        counts = (block := rings.block(run)).count(column, n_states, np.eye(n_rings))
        return sums_by_group(counts.reshape(len(run), -1), labels[block.centres], n_domains)

    runs = rings.runs(_MOST_CENTRES, seed)
    sums = np.sum(list(in_threads(summed, runs, "Composition")), axis=0)
    centres = np.bincount(labels[rings.order[np.concatenate(runs)]], minlength=n_domains)
    own = state_table(column, labels, n_domains, n_states)
    around = sums.reshape(n_domains, n_rings, n_states) / np.maximum(centres, 1)[:, None, None]
    means = np.concatenate([(own / own.sum(axis=1, keepdims=True).clip(1))[:, None], around], axis=1)
    domain, ring, state = np.indices(means.shape).reshape(3, -1)
    table = pd.DataFrame(
        {
            "domain": domain + 1,
            "ring": ring,
            "state": np.array(names, dtype=object)[state],
            "mean_cells": means.ravel(),
            "share": (means / np.maximum(means.sum(axis=2, keepdims=True), 1e-12)).ravel(),
        }
    )
    return table[own.any(axis=0)[state]].reset_index(drop=True)
