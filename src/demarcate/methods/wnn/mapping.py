"""Mapping an RNA-only query onto a reference."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.expression import value_kind
from demarcate.core.umap import place_in_layout
from demarcate.errors import InputError, concern, examples
from demarcate.io.multimodal.cells import spread
from demarcate.methods.wnn.anchors import anchor_weights, find_anchors
from demarcate.methods.wnn.graph import unit_length
from demarcate.methods.wnn.novelty import familiarity
from demarcate.methods.wnn.reference import Reference
from demarcate.methods.wnn.reference_fit import log_genes
from demarcate.methods.wnn.settings import MappingSettings

LEAST_OVERLAP = 0.4
_AMPLE_OVERLAP = 0.8
_ID_VERSION = r"^(ENS[A-Z]*G\d+)\.\d+$"
_GENOME_PREFIX = r"^(?:hg\d+|GRC[hm]\d+|mm\d+|HUMAN|MOUSE)[_-]+"


@dataclass(frozen=True)
class Mapped:
    """A row for each query cell. One with no count of the reference's genes has no label and a score of 0."""

    labels: pd.Categorical
    scores: NDArray[np.float32]
    proteins: pd.DataFrame
    layout: NDArray[np.float32]
    n_genes: int
    n_anchors: int


def match_genes(reference: Reference, var: pd.DataFrame, place: str) -> NDArray[np.intp]:
    """The query's column for each of the reference's genes, or -1: by id if it can be, else by symbol."""

    def plain(names: object) -> pd.Index:
        texts = pd.Index(names, dtype=str).str.replace(_GENOME_PREFIX, "", regex=True)
        # Seurat turns underscores into dashes.
        return texts.str.replace(_ID_VERSION, r"\1", regex=True).str.replace("_", "-")

    theirs = [plain(var["gene_ids"]), plain(var.index)] if "gene_ids" in var else [plain(var.index)]
    columns = np.full(len(reference.gene_names), -1)
    for ours in (plain(reference.gene_ids), plain(reference.gene_names)):
        for names in theirs:
            firsts = pd.Series(np.arange(len(names)), names)[~names.duplicated() & (names != "")]
            columns = np.where(columns < 0, firsts.reindex(ours, fill_value=-1), columns)
    found, wanted = int((columns >= 0).sum()), len(columns)
    if found < LEAST_OVERLAP * wanted:
        raise InputError(
            f"{place} has {found:,} of the reference's {wanted:,} genes, and needs {LEAST_OVERLAP:.0%}. "
            f"It has {examples(var.index)} and lacks {examples(reference.gene_names[columns < 0])}. Give "
            "all genes, of the same species, by id or symbol."
        )
    if found < _AMPLE_OVERLAP * wanted:
        concern(f"{place} has only {found:,} of the reference's {wanted:,} genes.")
    return columns


def map_query(
    query: AnnData, reference: Reference, settings: MappingSettings, seed: int, place: str
) -> Mapped:
    """`query` holds RNA counts or their logarithms in CSR. `place` names it in messages."""
    if value_kind(query.X) == "scaled":
        raise InputError(f"{place} holds centred values. Give counts or their logarithms.")
    columns = match_genes(reference, query.var, place)
    found = columns >= 0
    projection = reference.projection.of_columns(found)
    values = log_genes(query.X, columns[found])
    rows = values.sum(axis=1).A1 > 0
    if not rows.any():
        raise InputError(f"{place} has no counts of the reference's genes. Check that it holds RNA.")
    if not rows.all():
        concern(
            f"{(~rows).sum():,} cells of {place} have no count of the reference's genes and got no label."
        )
    points = unit_length(projection.project(values)[rows])
    anchors = find_anchors(reference.embedding, points, seed)
    weights = anchor_weights(anchors, points, settings.n_anchors, seed)

    voters = reference.labels.codes[anchors.reference_rows]
    votes = weights @ sparse.csr_matrix((np.ones(len(voters), np.float32), (np.arange(len(voters)), voters)))
    scores = np.minimum(votes.max(axis=1).toarray().ravel(), 1)
    if settings.discount_novel:
        scaling = sparse.diags((1 / projection.deviations).astype(np.float32))
        genes = values[rows] @ scaling, reference.expression[:, found] @ scaling
        scores *= familiarity(points, reference.embedding[reference.expression_rows], *genes, seed)
    proteins = reference.proteins[anchors.reference_rows]
    with np.errstate(invalid="ignore"):
        imputed = (weights @ np.nan_to_num(proteins)) / (weights @ np.isfinite(proteins[:, :1]))
    corrected = points + weights @ (reference.embedding[anchors.reference_rows] - points[anchors.query_rows])
    layout = place_in_layout(corrected, reference.embedding, reference.layout, seed=seed)

    return Mapped(
        labels=pd.Categorical.from_codes(
            spread(votes.argmax(axis=1).A1, rows, -1), reference.labels.categories
        ),
        scores=spread(scores, rows, 0),
        proteins=pd.DataFrame(spread(imputed, rows), query.obs_names, reference.protein_names),
        layout=spread(layout, rows),
        n_genes=int(found.sum()),
        n_anchors=len(voters),
    )
