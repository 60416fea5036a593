"""WNN and mapping to a reference, on MuData and AnnData."""

from pathlib import Path

import pandas as pd
from anndata import AnnData
from mudata import MuData

from demarcate.analysis.groups.labels import label_groups
from demarcate.api.parameters import with_settings
from demarcate.core.finding_settings import FINDING_KEYS
from demarcate.core.parallel import in_threads
from demarcate.core.rows import named_from_one
from demarcate.errors import InputError, suggestion
from demarcate.io.counts.choice import layer_for
from demarcate.io.multimodal.door import understand
from demarcate.io.obs import as_text
from demarcate.io.quality import QUALITY
from demarcate.io.sample import UNSCORED_LABELS
from demarcate.io.understood import copy_of, replace_results
from demarcate.methods.wnn.bad_cells import marks_of
from demarcate.methods.wnn.cluster import find_clusters
from demarcate.methods.wnn.embed import build_graph
from demarcate.methods.wnn.mapping import map_query
from demarcate.methods.wnn.preprocess import embeddings_of, prepare
from demarcate.methods.wnn.reference import Reference
from demarcate.methods.wnn.reference_fit import fit_reference
from demarcate.methods.wnn.results import store_clusters, store_embeddings, store_mapped
from demarcate.methods.wnn.settings import MappingSettings, WnnSettings

_OF_THE_WORKFLOW = ("features_shared", "save_reference", "genes", "cell_types", *FINDING_KEYS)


@with_settings(WnnSettings, without=[*_OF_THE_WORKFLOW, "projection"])
def wnn(
    data: MuData | AnnData,
    *,
    layer: str | None = None,
    batch_key: str | None = None,
    umap: bool = True,
    key_added: str | None = None,
    copy: bool = False,
    seed: int = 0,
    settings: WnnSettings,
) -> MuData | AnnData | None:
    """Cluster cells by weighted nearest neighbours (Hao et al. 2021).

    `data` holds counts: a MuData, or an AnnData with 10x's `var["feature_types"]`. It gains, or with `copy`
    a copy that is returned gains:

    - `obs["cluster"]` and `obs["weight_<modality>"]`;
    - `obs["cluster_at_<value>"]` for each further value of a list given as `resolution`;
    - `obs["qc_counts"]` and the other measures of quality, `obs["cluster_left_out"]` with the reason if any
      cell is dropped, and what `annotate` writes;
    - `obs["wnn_quality"]` (good, damaged or doublet), `obs["wnn_doublet_score"]` and, of a pooled run,
      `obs["wnn_hashtag"]`;
    - `obsp["connectivities"]`, `obsp["distances"]` and `uns["neighbors"]`, the graph for scanpy and muon;
    - `obsm["wnn_indices"]` and `obsm["wnn_distances"]`: each cell's neighbours as row numbers, nearest first;
    - `obsm["X_wnn"]`, the modalities' embeddings side by side, and, with `umap`, `obsm["X_umap"]`;
    - in each modality of a MuData, `obsm["X_reduced"]`.

    With `key_added="fine"` these are `fine`, `fine_weight_rna`, `fine_connectivities`, `uns["fine"]`,
    `fine_indices`, `X_fine`, `X_fine_umap` and so on. A cell that is dropped stays in `data`, with NaN, and
    -1 for its neighbours.

    `layer` names the counts, which are otherwise found, and `batch_key` the column of batches to correct.
    """
    cells = understand(data, layer=layer_for(settings, layer), batch_key=batch_key)
    prepared = prepare(cells, settings, seed)
    graph = build_graph(embeddings_of(prepared.cells), settings, seed)
    variants = settings.variants()
    clusters, *further = in_threads(
        lambda one: find_clusters(graph.indices, one, seed), [settings, *variants.values()], "Resolutions"
    )
    others = dict(zip(variants, further, strict=True))
    data, key = copy_of(data) if copy else data, key_added or "cluster"
    layout, marks = graph.layout(seed) if umap else None, marks_of(prepared.cells.obs)
    store_clusters(data, prepared.kept, graph, clusters, layout, key_added, others, marks)
    for name, column in cells.obs.filter(list(QUALITY)).items():
        data.obs[name] = column.array
    reasons = prepared.left_out.set_index("row")["left_out"].reindex(range(len(cells.obs)), fill_value="")
    replace_results(
        data, f"{key}_left_out", obs={f"{key}_left_out": pd.Categorical(reasons)} if reasons.any() else {}
    )
    label_groups(data, key, settings, embedding=f"X_{key_added or 'wnn'}", rows=cells.obs, seed=seed)
    if isinstance(data, MuData):
        store_embeddings(data, prepared, key_added)
    return data if copy else None


@with_settings(WnnSettings, without=[*_OF_THE_WORKFLOW, "alternatives"])
def wnn_reference(
    data: MuData | AnnData,
    *,
    annotation: str | None = None,
    layer: str | None = None,
    batch_key: str | None = None,
    seed: int = 0,
    settings: WnnSettings,
) -> Reference:
    """Run WNN and return a reference for `wnn_map`, which `.save(path)` writes. `data` is not changed.

    It transfers the labels in `obs[annotation]`, or else the clusters.
    `layer` and `batch_key` are as in `wnn`.
    """
    if settings.alternatives:
        raise InputError("A reference holds one set of clusters. Give one `resolution`.")
    cells = understand(data, layer=layer_for(settings, layer), batch_key=batch_key)
    if annotation is not None and annotation not in cells.obs:
        raise InputError(f"annotation: obs has no {annotation}. {suggestion(annotation, cells.obs.columns)}")
    cells = prepare(cells, settings, seed).cells
    graph = build_graph(embeddings_of(cells), settings, seed)
    if annotation is None:
        found = AnnData(obs=cells.obs[[]], obsm={"X_wnn": graph.joint})
        found.obs["cluster"] = named_from_one(find_clusters(graph.indices, settings, seed))
        label_groups(found, "cluster", settings, embedding="X_wnn", seed=seed)
        labels = found.obs["cluster"].array
    else:
        labels = as_text(cells.obs[annotation]).array
        blanks = labels.categories.str.casefold().isin([label.casefold() for label in UNSCORED_LABELS])
        labels = labels.remove_categories(labels.categories[blanks])
    return fit_reference(cells, graph, graph.layout(seed), labels, settings, seed)


@with_settings(MappingSettings)
def wnn_map(
    data: MuData | AnnData,
    reference: Reference | str | Path,
    *,
    layer: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    seed: int = 0,
    settings: MappingSettings,
) -> MuData | AnnData | None:
    """Map the RNA counts in `data` onto a reference, or onto the file of one. `layer` is as in `wnn`.

    `data` gains, or with `copy` a copy that is returned gains:

    - `obs["label"]`, and `obs["score"]` from 0 to 1, which is low where the reference has no such cells;
    - `obs["qc_counts"]` and the other measures of quality, and `obs["label_left_out"]` if a filter drops any;
    - `obsm["imputed_proteins"]`, a table of centred log ratios;
    - `obsm["X_reference_umap"]`, the place in the reference's `layout`.

    With `key_added="atlas"` these are `atlas`, `atlas_score`, `atlas_imputed_proteins` and
    `X_atlas_reference_umap`.
    """
    reference = reference if isinstance(reference, Reference) else Reference.load(reference)
    cells = understand(data, layer=layer)
    mapped = map_query(cells.modalities[cells.named("rna")], reference, settings, seed, "The query")
    data = copy_of(data) if copy else data
    store_mapped(data, mapped, key_added)
    return data if copy else None
