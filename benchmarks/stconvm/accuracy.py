"""Domains against the published labels, denoising against held-out counts, and the mixture against mclust."""

from pathlib import Path

import numpy as np
import pandas as pd

import demarcate
from benchmarks.bench import COLUMNS, SEEDS, Bench
from benchmarks.stconvm.scored import score_config
from demarcate.core.expression import log_normalise
from demarcate.core.mixture import most_likely_mixture
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_spatial
from demarcate.io.spatial.slices import slice_codes
from demarcate.methods.stconvm.graphs import nearest_graph, neighbour_average


def measure(bench: Bench) -> None:
    score_config(bench, Path(__file__).with_suffix(".yaml"), SEEDS)
    _summarise(bench)
    for section in ("151673", "151674"):
        _held_out_counts(bench, section)
    _against_mclust(bench)


def _against_mclust(bench: Bench) -> None:
    path = bench.data / "visium/mclust_reference_151674.tsv.gz"
    if not path.exists():
        reason = "the embedding that mclust was given has no public origin"
        bench.not_covered("mclust_reference", "demarcate", "log_likelihood", reason)
        return
    table = pd.read_csv(path, sep="\t")
    for seed in SEEDS:
        fit = most_likely_mixture(table.filter(regex=r"^z\d").to_numpy(), 7, rng=np.random.default_rng(seed))
        bench.record("mclust_reference", "demarcate", "log_likelihood", fit.log_likelihood, seed=seed)


def _summarise(bench: Bench) -> None:
    scores = pd.DataFrame(bench.rows, columns=COLUMNS).query("tool == 'demarcate' and metric == 'ARI'")
    sections = scores[scores["dataset"].str.startswith("features/")].groupby("dataset")["value"]
    bench.record("dlpfc", "demarcate", "median_ARI", sections.mean().median())
    bench.record("dlpfc", "demarcate", "median_ARI_range", (sections.max() - sections.min()).median())


def _held_out_counts(bench: Bench, section: str) -> None:
    """Each molecule goes to one of two halves. The method sees one, and has to predict the other."""
    adata = read_spatial(Sample(sample=section, path=bench.data / "visium/dlpfc" / section))
    held_out = adata.X.copy()
    adata.X.data = np.random.default_rng(0).binomial(held_out.data.astype(int), 0.5).astype(np.float32)
    held_out.data -= adata.X.data
    adata.X.eliminate_zeros()
    demarcate.stconvm(adata, n_domains=7)
    genes = np.flatnonzero(adata.var["denoised"])
    raw, target = (log_normalise(half, genes=genes).toarray() for half in (adata.X, held_out))
    graph = nearest_graph(adata.obsm["spatial"], slice_codes(adata))
    predictions = {
        "demarcate:raw": raw,
        "demarcate:neighbour_average": neighbour_average(graph, raw),
        "demarcate": adata.layers["denoised"][:, genes].toarray(),
    }
    for tool, predicted in predictions.items():
        covariances = ((predicted - predicted.mean(axis=0)) * target).mean(axis=0)
        correlations = covariances / (predicted.std(axis=0) * target.std(axis=0) + 1e-9)
        bench.record(f"held_out/{section}", tool, "squared_error", ((predicted - target) ** 2).mean())
        bench.record(f"held_out/{section}", tool, "gene_correlation", correlations.mean())
