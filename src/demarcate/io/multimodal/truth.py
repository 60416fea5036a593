"""The labels that cells are scored against, and another tool's clusters of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from demarcate.errors import InputError
from demarcate.io.labels import read_labels
from demarcate.io.multimodal.cells import genes_of
from demarcate.io.multimodal.read import read_as_stored, read_cells
from demarcate.io.multimodal.stack import stack_cells
from demarcate.io.quality import measure_quality
from demarcate.io.sample import LabelSource, Sample


def truth_of(samples: Sequence[Sample], obs: pd.DataFrame) -> pd.Categorical:
    """The true label, where there is one, for each `sample` and `id` of `obs`."""
    truth = np.full(len(obs), None, object)
    for sample in samples:
        rows = (obs["sample"] == sample.sample).to_numpy()
        if sample.labels and rows.any():
            ids = pd.Index(obs["id"][rows].astype(str))
            try:
                truth[rows] = read_labels(sample.labels, pd.DataFrame({"id": ids}), sample)
            except InputError:
                # It takes the input's own columns, which are dear to read.
                truth[rows] = read_labels(
                    sample.labels, read_as_stored(sample).obs.loc[ids].assign(id=ids), sample
                )
    return pd.Categorical(pd.array(truth, "str"))


def read_clusters(samples: Sequence[Sample], paths: Mapping[str, Path]) -> AnnData:
    """The cells, with their cluster and quality. Samples with a file each count as clustered alone."""
    read, parts = list(map(read_cells, samples)), []
    for sample, cells in zip(samples, read, strict=True):
        own = cells.obs[["sample", "id"]]
        source = LabelSource(path=paths[sample.sample], column="cluster")
        found = read_labels(source, own, sample.model_copy(update={"ignore_labels": ("NA", "NaN")}))
        if len(set(paths.values())) > 1:
            found = found.cat.rename_categories([f"{sample.sample}: {name}" for name in found.cat.categories])
        parts.append(own.assign(cluster=found))
    cells, obs = stack_cells(read), pd.concat(parts, ignore_index=True).astype({"cluster": "category"})
    obs = obs.assign(patient=cells.obs["patient"].array).join(
        measure_quality(genes_of(cells)).reset_index(drop=True)
    )
    return AnnData(obs=obs.rename(index=str))
