"""What WNN and the mapping to a reference found, in plain words."""

import pandas as pd

from demarcate.core.group_settings import LOW_SCORE
from demarcate.errors import examples

_WORDS = {"rna": "RNA", "prot": "protein", "atac": "ATAC"}
_CLEAR_LEAD = 0.6
_BAD = {"damaged": "look damaged", "doublet": "look like two cells in one droplet"}


def clusters_headline(obs: pd.DataFrame, modalities: list[str]) -> str:
    """`obs` has each cell's cluster, its weights and perhaps its quality."""
    sizes = obs["cluster"].value_counts().loc[lambda sizes: sizes > 0]
    opening = f"The {len(obs):,} cells form one cluster"
    if len(sizes) > 1:
        opening = (
            f"The {len(obs):,} cells form {len(sizes)} clusters of {sizes.min():,} to {sizes.max():,} cells"
        )
    words = [_WORDS.get(name, name) for name in modalities]
    if len(modalities) == 1:
        return f"{opening}, by {words[0]} alone.{_bad_cells(obs)}"
    weights = obs.groupby("cluster", observed=True)[[f"weight_{name}" for name in modalities]].mean()
    led = dict(zip(words, (weights > _CLEAR_LEAD).sum(), strict=True))
    parts = [f"{count} defined mainly by {name}" for name, count in led.items() if count]
    if rest := len(weights) - sum(led.values()):
        parts.append(f"{rest} defined by {' and '.join(words)} together")
    return f"{opening}: {', '.join(parts)}.{_bad_cells(obs)}"


def unmarked_clusters(clusters: pd.Series, markers: pd.DataFrame) -> str:
    """Leiden also divides cells of one kind, and only markers tell such parts from real clusters."""
    names = pd.Index(clusters.astype("category").cat.remove_unused_categories().cat.categories).astype(str)
    lacking = names.difference(markers["cluster"].astype(str), sort=False)
    if len(names) == 1 or lacking.empty:
        return ""
    if len(lacking) == len(names):
        return "\nNo cluster has a marker, so the cells may all be of one kind and the clusters arbitrary."
    if len(lacking) == 1:
        return f"\nCluster {lacking[0]} has no marker, and may be an arbitrary part of a larger group."
    return f"\nClusters {examples(lacking, 4)} have no marker, and may be arbitrary parts of a larger group."


def _bad_cells(obs: pd.DataFrame) -> str:
    if "quality" not in obs or not (is_bad := obs["quality"] != "good").any():
        return ""
    counts = obs["quality"].value_counts()
    found = [f"{counts[kind]:,} {what}" for kind, what in _BAD.items() if counts.get(kind)]
    shares = is_bad.groupby(obs["cluster"], observed=True).mean()
    sentence = f" Of the cells, {' and '.join(found)}"
    if len(spoiled := shares.index[shares > 0.5]):
        which = (
            f"cluster {spoiled[0]}, which is"
            if len(spoiled) == 1
            else f"clusters {examples(spoiled)}, which are"
        )
        return f"{sentence}; they make up most of {which} probably no cell type."
    return f"{sentence}, but no cluster consists mostly of such cells."


def mapping_headline(obs: pd.DataFrame) -> str:
    """`obs` has the label and score of each cell that got one."""
    is_sure = obs["score"] >= LOW_SCORE
    if not is_sure.any():
        return f"None of the {len(obs):,} cells clearly matches the reference, so do not rely on the labels."
    shares = obs["label"][is_sure].value_counts().loc[lambda counts: counts > 0] / len(obs)
    commonest = ", ".join(f"{label} ({share:.0%})" for label, share in shares.head(3).items())
    sentence = (
        f"Of {len(obs):,} cells, {100 * is_sure.sum() // len(obs)}% clearly match a type of the reference, "
        f"most often {commonest}."
    )
    if is_sure.all():
        return sentence
    return (
        f"{sentence} The other {(~is_sure).sum():,}, most often labelled "
        f"{obs['label'][~is_sure].mode().iloc[0]}, lie between types or are of one that the reference lacks."
    )
