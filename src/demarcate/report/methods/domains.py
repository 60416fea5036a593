"""The methods paragraph of each method of tissue domains."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from anndata import AnnData

from demarcate.core.names import span
from demarcate.io.spatial.domain_files import FIT, RECORD
from demarcate.methods.mender.settings import MenderSettings
from demarcate.methods.stconvm.settings import ExpressionSettings, LeidenSettings, StconvmSettings
from demarcate.report.methods.citations import HARMONY, LEIDEN, UMAP
from demarcate.report.methods.encoders import cited_encoder
from demarcate.report.methods.findings import describe_markers, describe_neighbours
from demarcate.report.summary import Summary
from demarcate.settings import Settings

_MENDER = (
    "Yuan Z (2024). MENDER: fast and scalable tissue structure identification in spatial omics data. "
    "Nat Commun 15:207."
)
_STCONVM = "STConVM: the authors' code, https://github.com/sijiabao/STConVM."
_DEC = "Xie J, Girshick R, Farhadi A (2016). Unsupervised deep embedding for clustering analysis. ICML."
Record = Mapping[str, Any]
"""The highest value of each fact over the fits."""


def describe_domains(
    summary: Summary, settings: Settings, adata: AnnData, tables: Mapping[str, pd.DataFrame]
) -> None:
    """`adata` is the content of result.h5ad."""
    fits = adata.uns[FIT]["tables"]
    record = fits[RECORD].max(numeric_only=True).to_dict() if RECORD in fits else {}
    record["divided"] = adata.obs["domain"].nunique() > 1
    if isinstance(settings, StconvmSettings):
        _describe_stconvm(summary, settings, record, adata.obs["used_image"].any())
    elif isinstance(settings, MenderSettings):
        _describe_mender(summary, settings, record, fits["rings"])
    elif isinstance(settings, LeidenSettings):
        summary.describe(
            f"{_expression(settings, record)} Spots were clustered without regard to position, by the Leiden "
            "algorithm (Traag et al. 2019) on the graph of their 15 nearest neighbours in those components.",
            [LEIDEN, *[HARMONY] * bool(_batches(record))],
        )
    if "structured" in record:
        _describe_number(summary, chosen="n_domains" in fits)
    if len(tables["markers"]):
        describe_markers(summary, "domain")
    describe_neighbours(summary, tables)
    if getattr(settings, "umap", False):
        summary.describe("The embedding was drawn with UMAP (McInnes et al. 2018).", [UMAP])
    if getattr(settings, "denoise", False) and "denoised" in adata.layers:
        summary.describe("Expression was denoised by a linear decoder from the embedding.", [])
    if (tables["metrics"]["metric"] == "held_out_accuracy").any():
        summary.describe(
            "A linear discriminant of the contexts learned the annotation, and was scored on each patient, "
            "or else each slice, without its labels.",
            [],
        )


def describe_mapping(summary: Summary) -> None:
    summary.describe(
        "Cells were given the reference's cell states, and labelled by a linear discriminant of the states "
        "in rings around them (MENDER, Yuan 2024, as implemented in Demarcate). A label's score is its "
        "probability, lowered where the surroundings are unlike those of its cells in the reference.",
        [_MENDER],
    )


def _describe_number(summary: Summary, *, chosen: bool) -> None:
    number = " Domains were added while each explained enough of the unsmoothed data." if chosen else ""
    summary.describe(
        f"Spatial structure was tested against permutations of the positions within each slice.{number}", []
    )


def _batches(record: Record) -> str:
    number = int(record.get("batch_groups", 1))
    return f" Differences between {number} groups of batches were removed (Korsunsky et al. 2019)." * (
        number > 1
    )


def _describe_mender(summary: Summary, settings: MenderSettings, record: Record, rings: pd.DataFrame) -> None:
    scope = f", on {'all slices together' if settings.joint else 'each slice alone'}" * (len(rings) > 1)
    uses_leiden = settings.clustering == "leiden"
    sentences = [
        f"Tissue domains were found with MENDER (Yuan 2024) as implemented in Demarcate{scope}.",
        _states(settings, record),
        _context(settings, rings),
    ]
    division = [
        "The contexts were clustered with Leiden (Traag et al. 2019)."
        if uses_leiden
        else "Domains are the consensus of Gaussian mixtures with a shared covariance, whose surplus "
        "components were merged so as to keep the most information about cell states.",
        "Borders were refined with a Potts model of the cells' states." if settings.refine else "",
    ]
    citations = [_MENDER, *([LEIDEN] if uses_leiden or settings.states is None else [])]
    citations += [HARMONY] if _batches(record) else []
    summary.describe(" ".join(filter(None, sentences + division * record["divided"])), citations)


def _states(settings: MenderSettings, record: Record) -> str:
    if settings.states is not None:
        return f"Cell states were the given types ({settings.states})."
    source = (
        f"the features {settings.features}"
        if settings.features
        else f"log expression of up to {settings.n_genes:,} variable genes"
    )
    resolutions = ", ".join(f"{resolution:g}" for resolution in settings.state_resolutions)
    text = (
        f"Cell states were Leiden communities (Traag et al. 2019; resolution {resolutions}) in up to "
        f"{settings.n_pcs} principal components of {source}.{_batches(record)}"
    )
    if share := record.get("uncounted"):
        text += f" Cells with too few counts to tell a state (up to {100 * share:.2g}%) were not counted."
    return text


def _context(settings: MenderSettings, rings: pd.DataFrame) -> str:
    if rings["hops"].all():
        width = "one hop"
    elif rings["width_um"].notna().all():
        width = f"{span(rings['width_um'], '.3g')} µm"
    else:
        width = "one median nearest-neighbour distance"
    pooled = " and pooled under three Gaussian kernels" if settings.context == "kernels" else ""
    return f"Around each cell, states were counted in {rings['n_rings'].max()} rings of {width}{pooled}."


def _expression(settings: ExpressionSettings, record: Record) -> str:
    is_ready, depth = settings.features is not None, ""
    if is_ready:
        source = f"The given features ({settings.features}) were"
    elif record.get("antibodies"):
        source = "The centred log ratios of the antibodies' counts were"
    else:
        choice = "spatially patterned" if record.get("patterned") else "variable"
        source = (
            f"The log-normalised expression of up to {settings.n_genes:,} {choice} genes was standardised and"
        )
        depth = ", less what each spot's depth alone would give" if record.get("depth_removed") else ""
    unit_length = is_ready if settings.unit_length is None else settings.unit_length
    scaled = ", with each spot scaled to unit length" if unit_length else ""
    return (
        f"{source} reduced to at most {settings.n_pcs} principal components{depth}{scaled}.{_batches(record)}"
    )


def _describe_stconvm(summary: Summary, settings: StconvmSettings, record: Record, used_image: bool) -> None:
    sentences, citations = (
        [_expression(settings, record)],
        [_STCONVM, *([HARMONY] if _batches(record) else [])],
    )
    if used_image:
        encoder, cited = cited_encoder(settings.encoder)
        sentences.append(f"H&E crops ({settings.crop_size:g} × the spot spacing) were encoded by {encoder}.")
        citations += cited
    else:
        sentences.append("No image was used.")
    graphs = [f"its {settings.n_neighbours} nearest neighbours"] if settings.n_neighbours else []
    graphs += [f"all spots within {settings.radius:g} spacings"] if settings.radius else []
    sentences.append(f"Each spot was joined to {' and, in a second graph, to '.join(graphs)}.")
    if settings.network:
        refined = f" and {settings.dec_epochs} with deep embedded clustering (Xie et al. 2016)"
        sentences.append(
            f"STConVM's graph autoencoder was trained with {settings.mask_rate:.0%} of spots hidden, for "
            f"{settings.epochs} epochs{refined * bool(settings.dec_epochs)}."
        )
        citations += [_DEC] if settings.dec_epochs else []
    if settings.embedding == "guided":
        likeness = "the network's reconstructions" if settings.network else "their neighbourhoods"
        sentences.append(
            f"Three projections of the components were averaged over up to {record['n_averaged']:.0f} "
            f"nearest spots, weighted by the likeness of {likeness}, which served as a fourth view."
        )
    if not record["divided"]:
        sentences.append("The embedding was not divided.")
    elif settings.resolution is not None:
        sentences.append(
            f"Domains are Leiden communities (Traag et al. 2019) at resolution {settings.resolution:g}."
        )
        citations.append(LEIDEN)
    elif settings.clustering == "consensus":
        sentences.append("Domains are the consensus of Gaussian mixtures, merged to their number.")
    else:
        sentences.append("Domains are the components of a Gaussian mixture with a shared covariance.")
    summary.describe(" ".join(sentences), citations)
