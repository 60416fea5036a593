"""Several spatial samples as one AnnData."""

from collections.abc import Sequence
from typing import Literal

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from demarcate.io.labels import as_text
from demarcate.io.spatial.facts import store_facts, stored_facts


def stack_samples(samples: Sequence[AnnData], genes: Literal["shared", "all"] = "shared") -> AnnData:
    """Stack the rows in order. With all genes, one that a sample lacks is zero there."""
    if len(samples) == 1:
        return samples[0]
    obs = stack_tables([sample.obs for sample in samples])
    obs.index = unique_names(obs, "sample", "slice")
    ends = np.cumsum([sample.n_obs for sample in samples])
    is_dense = all(isinstance(sample.X, np.ndarray) for sample in samples) and genes == "shared"
    matrices = [
        AnnData(
            sample.X
            if is_dense
            else sparse.csr_matrix(sample.X if sample.n_vars else sample.shape, dtype="f4"),
            obs=obs.iloc[end - sample.n_obs : end, :0],
            var=sample.var,
            layers={name: layer for name, layer in sample.layers.items() if name and genes == "shared"},
        )
        for sample, end in zip(samples, ends, strict=True)
    ]
    stacked = anndata.concat(matrices, join="inner" if genes == "shared" else "outer", merge="same")
    stacked.obs = obs
    for key in samples[0].obsm:
        parts = [sample.obsm.get(key) for sample in samples]
        if all(part is not None and part.shape[1:] == parts[0].shape[1:] for part in parts):
            stacked.obsm[key] = (
                sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.concatenate(parts)
            )
    if "spatial" not in stacked.obsm:
        # Flat slices beside a block lie at z = 0.
        positions = [sample.obsm["spatial"] for sample in samples]
        stacked.obsm["spatial"] = np.vstack([np.pad(xy, ((0, 0), (0, 3 - xy.shape[1]))) for xy in positions])
    store_facts(stacked, {name: facts for sample in samples for name, facts in stored_facts(sample).items()})
    return stacked


def stack_tables(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Stack rows, keeping every column. One that is not numeric everywhere becomes categories of text."""
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table.columns):
        parts = [table[name] if name in table else pd.Series(np.full(len(table), np.nan)) for table in tables]
        if (
            name == "id"
            or all(part.dtype.kind in "fiu" for part in parts)
            or all(part.dtype == bool for part in parts)
        ):
            columns[name] = pd.concat(parts, ignore_index=True)
        else:
            texts = [as_text(part).where(part.notna()).cat.remove_unused_categories() for part in parts]
            common = pd.CategoricalDtype(
                list(dict.fromkeys(n for text in texts for n in text.cat.categories))
            )
            aligned = [text.cat.set_categories(common.categories) for text in texts]
            columns[name] = pd.concat(aligned, ignore_index=True)
    return pd.DataFrame(columns)


def unique_names(obs: pd.DataFrame, *qualifiers: str) -> pd.Index:
    """The ids, led by as many of the columns `qualifiers` as it takes to tell the rows apart."""
    names = pd.Index(obs["id"]).rename(None)
    for qualifier in qualifiers:
        if names.is_unique:
            break
        names = pd.Index(obs[qualifier].astype(str).array + ":" + names.array)
    return names
