"""Scoring the analyses of a config without drawing their figures, which would take longer than the method."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.bench import Bench
from demarcate.analysis.partitions import agreement, contingency
from demarcate.config.digests import digest
from demarcate.config.load import load_project
from demarcate.io.spatial.read import read_labelled
from demarcate.io.spatial.stack import stack_samples
from demarcate.methods.stconvm.cluster import cluster, cluster_by_leiden
from demarcate.methods.stconvm.embed import embed
from demarcate.methods.stconvm.histology import expression_and_image
from demarcate.methods.stconvm.preprocess import expression_features
from demarcate.methods.stconvm.settings import LeidenSettings


def score_config(bench: Bench, config: Path, seeds: Sequence[int]) -> None:
    """Record each analysis as `demarcate:<name>` on `<data set>/<sample>`. Leiden gets one seed."""
    done = {}

    def once(key, compute):
        if (key := digest(key)) not in done:
            done[key] = compute()
        return done[key]

    for analysis in load_project([config], {}).analyses.values():
        tool = "demarcate" if analysis.name == "stconvm" else f"demarcate:{analysis.name}"
        for samples in (
            [analysis.dataset.samples] if analysis.settings.joint else zip(analysis.dataset.samples)
        ):
            read = [once(sample, partial(read_labelled, sample)) for sample in samples]
            adata = stack_samples([one for one, _ in read])
            number = samples[0].n_domains or analysis.settings.n_domains
            settings = analysis.settings.model_copy(
                update={"n_domains": None if analysis.name == "open" else number}
            )
            for seed in seeds[: 1 if isinstance(settings, LeidenSettings) else None]:
                if isinstance(settings, LeidenSettings):
                    found = cluster_by_leiden(
                        adata, expression_features(adata, settings, seed), settings, seed
                    )
                else:
                    # The components of one section are exact, and so the same under every seed.
                    features = once(
                        (samples, seed * (len(samples) > 1), settings.values_up_to("preprocess")),
                        partial(expression_and_image, adata, settings, seed),
                    )
                    embedding, inputs, _ = once(
                        (samples, seed, settings.values_up_to("embed")),
                        partial(embed, adata, *features.values(), settings, seed),
                    )
                    found = cluster(adata, embedding, settings, seed, inputs=inputs)
                for sample, (_, truth) in zip(samples, read, strict=True):
                    rows = (adata.obs["sample"] == sample.sample).to_numpy()
                    scores = _scores(truth.array, found.domain[rows], found.confidence[rows])
                    for metric, value in scores.items():
                        bench.record(
                            f"{analysis.dataset.name}/{sample.sample}", tool, metric, value, seed=seed
                        )


def _scores(truth, domains, confidence) -> dict[str, float]:
    """A spot counts as right when it has its domain's most common true label."""
    meaning = contingency(truth, domains).idxmax()
    labelled = ~pd.isna(truth)
    right = np.asarray(meaning[np.asarray(domains[labelled])]) == np.asarray(truth[labelled])
    separation = {} if right.all() else {"confidence_auc": roc_auc_score(right, confidence[labelled])}
    return {**agreement(truth, domains), **separation, "n_domains": len(set(domains))}
