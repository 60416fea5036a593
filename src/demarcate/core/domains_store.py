"""Domains as columns of an AnnData."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.domains import Domains


def store_domains(
    adata: AnnData, groups: Sequence[NDArray[np.intp]], found: Sequence[Domains], titles: Sequence[str]
) -> None:
    """Fill `obs["domain"]` (from "1"), `obs["confidence"]` and, for a chosen number, `uns["domain_evidence"]`.

    `groups` holds the rows of each result. With several, `titles` names them in the evidence.
    """
    labels, confidence = np.empty(adata.n_obs, np.int32), np.empty(adata.n_obs, np.float32)
    for rows, domains in zip(groups, found, strict=True):
        labels[rows], confidence[rows] = domains.labels, domains.confidence
    names = [str(number + 1) for number in range(labels.max() + 1)]
    adata.obs["domain"] = pd.Categorical.from_codes(labels, names)
    adata.obs["confidence"] = confidence
    adata.uns.pop("domain_evidence", None)
    tables = [
        domains.evidence.assign(slice=titles[index]) if len(found) > 1 else domains.evidence
        for index, domains in enumerate(found)
        if domains.evidence is not None
    ]
    if tables:
        adata.uns["domain_evidence"] = pd.concat(tables, ignore_index=True)
