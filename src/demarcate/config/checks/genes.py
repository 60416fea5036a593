"""Whether the input has the `genes` to draw, which no step would look at until the fit has ended."""

from collections.abc import Iterable
from typing import Any

from demarcate.config.analysis import Analysis
from demarcate.config.checks.cells import quick_to_read
from demarcate.config.checks.findings import Findings
from demarcate.core.names import gene_columns
from demarcate.errors import InputError
from demarcate.io.sample import Sample


def check_genes(analysis: Analysis[Any]) -> None:
    """Reads samples until each gene is found. If one is too large or unreadable, the steps decide."""
    genes, names = analysis.settings.genes, set[str]()
    for sample, is_quick in zip(analysis.samples, quick_to_read(analysis.samples, Findings()), strict=True):
        if not is_quick:
            return
        try:
            names.update(_features(analysis, sample.blinded()))
        except InputError:
            return
        if {name.casefold() for name in names} >= {gene.casefold() for gene in genes}:
            return
    try:
        gene_columns(sorted(names), genes)
    except InputError as error:
        raise InputError(f"{analysis.place}: {error}") from None


def _features(analysis: Analysis[Any], sample: Sample) -> Iterable[str]:
    if analysis.chain == "wnn" or analysis.kind == "external_clusters":
        from demarcate.io.multimodal.read import read_cells

        return [name for part in read_cells(sample).modalities.values() for name in part.var_names]
    from demarcate.io.spatial.read import read_spatial

    return read_spatial(sample).var_names
