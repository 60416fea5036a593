"""The methods paragraph of each caller of TADs."""

from collections.abc import Iterable

from demarcate.analysis.boundary_tests import FDR
from demarcate.analysis.tad_evaluation import TadEvaluation
from demarcate.methods.atlantic.settings import (
    AtlanticSettings,
    InsulationSettings,
    MapSettings,
    TopDomSettings,
)
from demarcate.report.methods.citations import BENJAMINI, SMYTH
from demarcate.report.summary import Summary
from demarcate.settings import Settings

_KNIGHT_RUIZ = "Knight PA, Ruiz D (2013). A fast algorithm for matrix balancing. IMA J Numer Anal 33:1029."
_ATLANTIC = (
    "Gong H, Zhang S, Zhang X (2024). A method for identifying chromatin topologically associating domains "
    "by density clustering (in Chinese). J Biomed Eng 41:552. doi:10.7507/1001-5515.202311059."
)
_OPTICS = "Ankerst M et al. (1999). OPTICS: ordering points to identify the clustering structure. SIGMOD."
_CRANE = "Crane E et al. (2015). Condensin-driven remodelling of X chromosome topology. Nature 523:240."
_TOPDOM = (
    "Shin H et al. (2016). TopDom: an efficient and deterministic method for identifying topological domains "
    "in genomes. Nucleic Acids Res 44:e70."
)
_COMPARTMENTS = (
    "Lieberman-Aiden E et al. (2009). Comprehensive mapping of long-range interactions reveals folding "
    "principles of the human genome. Science 326:289."
)
_HICREP = (
    "Yang T et al. (2017). HiCRep: assessing the reproducibility of Hi-C data using a stratum-adjusted "
    "correlation coefficient. Genome Res 27:1939."
)


def describe_tads(summary: Summary, settings: Settings, found: TadEvaluation) -> None:
    read = found.chromosomes.dropna(subset="bin_size")
    text = f"Contacts were read in bins of {_kb(read['bin_size'])}"
    if (balanced := read["state"] == "balancing: KR").any():
        which = (
            "each chromosome was"
            if balanced.all()
            else f"{balanced.sum()} of {len(read)} chromosome maps were"
        )
        summary.describe(
            f"{text}, and {which} balanced by the Knight–Ruiz algorithm (Knight and Ruiz 2013).",
            [_KNIGHT_RUIZ],
        )
    else:
        summary.describe(f"{text}.", [])
    _describe_caller(summary, settings, read["tad_size"].unique().tolist())
    if (read["compartments"] != "none found").any():
        signed = ", with the sign that follows the density of peaks" * bool(
            (read["compartments"] == "A is positive").any()
        )
        summary.describe(
            "Compartments were taken from the leading eigenvector of distant observed/expected contacts "
            f"(Lieberman-Aiden et al. 2009){signed}.",
            [_COMPARTMENTS],
        )
    if len(found.agreement):
        summary.describe(
            "Maps were compared by a stratum-adjusted correlation (after Yang et al. 2017).", [_HICREP]
        )
    if found.strength_changes["tested"].any():
        has_replicates = (found.strength_changes["error_from"] == "replicates").all()
        error = (
            " and the moderated variation between replicates (after Smyth 2004)"
            if has_replicates
            else " alone"
        )
        summary.describe(
            "The strength of every boundary of any sample was measured in all samples on observed/expected "
            f"contacts, and tested for a change of over 10% against counting noise{error}. P values were "
            "adjusted for all places that could hold a boundary, to a false discovery rate of "
            f"{FDR:.0%} (Benjamini and Hochberg 1995).",
            [SMYTH] * bool(has_replicates) + [BENJAMINI],
        )


def _describe_caller(summary: Summary, settings: Settings, tad_sizes: list[int]) -> None:
    if isinstance(settings, TopDomSettings):
        summary.describe(
            f"TADs were called by TopDom (Shin et al. 2016), with a window of {settings.window_bins} bins "
            f"and p < {settings.p_value:g}.",
            [_TOPDOM],
        )
    elif isinstance(settings, InsulationSettings):
        least = "Li's threshold" if settings.min_prominence is None else f"{settings.min_prominence:g}"
        summary.describe(
            "TADs were called between minima of the insulation score (Crane et al. 2015), in a window of "
            f"{_length(settings, 'window', tad_sizes)}, whose prominence reached {least}.",
            [_CRANE],
        )
    elif isinstance(settings, AtlanticSettings):
        summary.describe(
            _atlantic(settings, tad_sizes), [_ATLANTIC] + [_OPTICS] * (settings.clustering != "none")
        )
    else:
        summary.describe("TADs of another tool were scored with their ends on the nearest edge of a bin.", [])


def _atlantic(settings: AtlanticSettings, tad_sizes: list[int]) -> str:
    reach, flank, min_size = (_length(settings, name, tad_sizes) for name in ("reach", "flank", "min_size"))
    optics = f"OPTICS (Ankerst et al. 1999; MinPts {settings.min_pts}, ξ = {settings.xi:g})"
    text = {
        "rows": f"Bins were clustered by {optics} on the {settings.distance} distances of their rows.",
        "band": f"Nearby bins were clustered by {optics} on their contacts within {reach}.",
        "none": "Every edge between two bins was a candidate boundary.",
    }[settings.clustering]
    if not settings.refine:
        return f"{text} Runs of at least {min_size} in one cluster were taken as TADs (Gong et al. 2024)."
    return (
        f"{text} Candidate boundaries were moved to the nearest peak of boundary strength, the excess of "
        f"observed/expected contacts within {flank} of an edge over those across it, and kept at a "
        f"strength of {settings.min_strength:g} and a z of {settings.min_z:g}. Stretches of at least "
        f"{min_size} between them were taken as TADs if they had more contacts within than with their "
        "neighbours (Gong et al. 2024, as extended in Demarcate)."
    )


def _length(settings: MapSettings, name: str, tad_sizes: list[int]) -> str:
    return _kb(settings.length(name, size) for size in tad_sizes)


def _kb(base_pairs: Iterable[int]) -> str:
    return " or ".join(f"{size / 1000:,g}" for size in sorted(set(base_pairs))) + " kb"
