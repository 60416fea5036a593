"""All that the workflow derives from domains without seeing any labels."""

from functools import partial
from typing import Any

import numpy as np

from demarcate.analysis.domains import tables as of
from demarcate.analysis.domains.contacts import (
    domain_borders,
    domain_contacts,
    slice_graphs,
    spatially_variable,
)
from demarcate.analysis.domains.evaluate import Analyses
from demarcate.analysis.domains.result import DomainResult
from demarcate.analysis.groups.quality import with_cautions
from demarcate.analysis.markers import pair_markers
from demarcate.analysis.metrics import Metrics
from demarcate.core.domains.settings import DomainSettings
from demarcate.core.parallel import side_by_side
from demarcate.io.spatial.domain_files import FIT
from demarcate.methods.mender.settings import MenderSettings
from demarcate.methods.stconvm.denoise import add_denoised
from demarcate.methods.stconvm.settings import StconvmSettings


def analyse_domains(result: DomainResult, settings: Any, seed: int) -> Analyses:
    adata, metrics, is_ours = result.adata, Metrics(), isinstance(settings, DomainSettings)
    has_genes = adata.n_vars > 0 and getattr(settings, "features", None) != "X"
    graphs, domains = slice_graphs(result, seed), result.domains
    enrichment, coherence = domain_contacts(result, domains, graphs)
    markers_of = partial(of.domain_markers, result, seed=seed)
    has_umap = is_ours and settings.umap
    tables = side_by_side(
        umap=lambda: of.domain_umap(result, adata.uns[FIT]["embedding"], seed) if has_umap else None,
        spatial_genes=lambda: spatially_variable(result, graphs if has_genes else {}),
        markers=lambda: markers_of(domains if has_genes else domains.set_categories([])),
        borders=lambda: domain_borders(result, graphs),
    )
    umap, denoised = tables.pop("umap"), None
    tables |= {
        "sizes": of.domain_sizes(result),
        "markers_versus": pair_markers(markers_of, domains, settings.versus, "domain"),
        "enrichment": enrichment,
        "slices": of.slice_table(result),
        "cell_types": of.domain_cell_types(result, settings.cell_types),
    }
    metrics.add("coherence", coherence, n=adata.n_obs)
    if is_ours:
        metrics.add("mean_confidence", np.nanmean(adata.obs["confidence"].to_numpy(float)), n=adata.n_obs)
    if isinstance(settings, StconvmSettings) and settings.denoise and settings.features is None:
        add_denoised(adata, adata.obsm["X_stconvm"], settings.genes, settings.n_genes)
        denoised = adata.layers["denoised"]
    if isinstance(settings, MenderSettings):
        applies = has_genes and settings.joint and settings.states is None
        tables["state_markers"] = of.state_markers(result, seed, applies=applies)
    tables = with_cautions(tables, adata.uns["domain_groups"]["quality"], "domain")
    return Analyses(tables, metrics.table(), umap, denoised)
