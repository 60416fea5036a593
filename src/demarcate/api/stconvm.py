"""STConVM from Python."""

from importlib.util import find_spec

from anndata import AnnData

from demarcate.api.groups import store_domains
from demarcate.api.parameters import with_settings
from demarcate.core.finding_settings import FINDING_KEYS
from demarcate.core.names import gene_columns
from demarcate.errors import InputError
from demarcate.io.counts.choice import layer_for
from demarcate.io.quality import filtered
from demarcate.io.ready_features import check_features_shared
from demarcate.io.spatial.door import understand
from demarcate.io.understood import copy_of
from demarcate.methods.stconvm.cluster import cluster
from demarcate.methods.stconvm.denoise import add_denoised
from demarcate.methods.stconvm.embed import embed
from demarcate.methods.stconvm.histology import expression_and_image
from demarcate.methods.stconvm.settings import StconvmSettings


@with_settings(StconvmSettings, without=["umap", "cell_types", *FINDING_KEYS])
def stconvm(
    adata: AnnData,
    *,
    layer: str | None = None,
    library_key: str | None = None,
    batch_key: str | None = None,
    spatial_key: str | None = None,
    seed: int = 0,
    key_added: str = "stconvm",
    copy: bool = False,
    settings: StconvmSettings,
) -> AnnData | None:
    """Find tissue domains from expression, position and histology.

    `adata` holds counts or normalised values in `X` and positions in `obsm["spatial"]`, as `demarcate.read`
    and scanpy's Visium reader give them.

    `layer` names the counts, `library_key` and `batch_key` the columns of slices and batches, and
    `spatial_key` the positions; each is found if it is not given. Spots off the tissue get no domain. With
    `copy`, a copy gains the results and is returned.

    Writes, with `key_added` in place of "stconvm", and in place of all that an earlier call wrote:

    - `obs["stconvm"]`, the domains, from "1" for the largest, and `obs["stconvm_confidence"]`;
    - `obs["stconvm_at_<value>"]`, the domains at each further value of a list of `n_domains` or `resolution`;
    - `obs["qc_counts"]` and the other measures of quality, and what `annotate` writes;
    - `obsm["X_stconvm"]`, the embedding;
    - `uns["stconvm"]`: the settings, the test of spatial `structure`, and `evidence` if the number of domains
      was chosen from the data;
    - `layers["denoised"]` for the genes marked in `var["denoised"]`, unless `denoise=False` or `features`.
    """
    if (settings.network or settings.use_image) and not find_spec("torch"):
        raise InputError("STConVM needs torch. Install demarcate[torch].")
    given = understand(
        adata,
        layer=layer_for(settings, layer),
        library_key=library_key,
        batch_key=batch_key,
        spatial_key=spatial_key,
    )
    given = filtered(given, settings)
    spots = given.adata
    check_features_shared(spots, settings.features, joint=settings.joint, shared=settings.features_shared)
    gene_columns(spots.var_names, settings.genes)
    features = expression_and_image(spots, settings, seed)
    embedding, inputs, _ = embed(spots, features["expression"], features["image"], settings, seed)
    found = cluster(spots, embedding, settings, seed, inputs=inputs)
    columns = {"domain": found.domain, "confidence": found.confidence}
    for value, variant in settings.variants().items():
        columns[f"domain_at_{value}"] = cluster(spots, embedding, variant, seed, inputs=inputs).domain
    adata, learned = copy_of(adata) if copy else adata, {"structure": found.structure}
    if found.evidence is not None:
        learned["evidence"] = found.evidence
    store_domains(given, adata, key_added, settings, seed, columns, {f"X_{key_added}": embedding}, learned)
    if settings.denoise and settings.features is None:
        add_denoised(spots, embedding, settings.genes, settings.n_genes)
        given.store_genes(adata, key_added, "denoised")
    return adata if copy else None
