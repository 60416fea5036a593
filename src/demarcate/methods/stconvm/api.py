"""STConVM from Python."""

from typing import Any

from anndata import AnnData

from demarcate.errors import InputError
from demarcate.io.spatial.slices import check_features_shared
from demarcate.methods.stconvm.cluster import add_domains
from demarcate.methods.stconvm.denoise import add_denoised, gene_columns
from demarcate.methods.stconvm.preprocess import expression_features
from demarcate.methods.stconvm.settings import StconvmSettings


def stconvm(adata: AnnData, *, seed: int = 0, **parameters: Any) -> None:
    """Find tissue domains from expression, position and histology.

    `adata` holds counts or normalised values in `X` and positions in `obsm["spatial"]`, as `demarcate.read`
    and scanpy's Visium reader give them. `parameters` are those of the config, such as `n_domains`.

    Writes:

    - `obs["domain"]`, from "1" for the largest, and `obs["confidence"]`, from 0 to 1;
    - `obsm["X_stconvm"]`, the embedding;
    - `uns["domain_evidence"]`, if the number of domains was chosen from the data;
    - `layers["denoised"]` for the genes marked in `var["denoised"]`, unless `denoise=False` or `features`.
    """
    settings = StconvmSettings.checked(parameters, "stconvm")
    try:
        from demarcate.methods.stconvm.embed import embed
        from demarcate.methods.stconvm.histology import image_features
    except ModuleNotFoundError as missing:
        raise InputError(f"STConVM needs {missing.name}. Install demarcate[torch].") from None
    if "spatial" not in adata.obsm:
        raise InputError('adata has no obsm["spatial"]. Put the positions of the spots there.')
    check_features_shared(adata, settings.features, joint=settings.joint, shared=settings.features_shared)
    gene_columns(adata, settings.genes)
    expression = expression_features(adata, settings, seed)
    embedding = embed(adata, expression, image_features(adata, settings, seed), settings, seed)
    add_domains(adata, embedding, settings, seed)
    adata.obsm["X_stconvm"] = embedding
    if settings.denoise and settings.features is None:
        add_denoised(adata, embedding, settings.genes, settings.n_genes)
