"""Open a project's inputs, say how they were understood, and list all that would stop the run."""

import warnings
from pathlib import Path
from typing import Any

from demarcate.config.analysis import Analysis
from demarcate.config.checks.findings import Findings
from demarcate.core.finding_settings import FindingSettings
from demarcate.errors import InputConcern


def check_inputs(analyses: list[Analysis[Any]]) -> dict[str, Findings]:
    """The findings of each data set whose files are at hand."""
    found: dict[str, Findings] = {}
    for analysis in analyses:
        if analysis.source is None:
            findings = found.setdefault(analysis.dataset.name, Findings())
            with warnings.catch_warnings(record=True) as caught, findings.noted():
                warnings.simplefilter("always", InputConcern)
                _check(analysis, findings)
            raised = [str(one.message) for one in caught if issubclass(one.category, InputConcern)]
            findings.concerns = list(dict.fromkeys(findings.concerns + raised))
    return found


def _check(analysis: Analysis[Any], findings: Findings) -> None:
    # Each family's checks load libraries of their own.
    samples, settings = analysis.samples, analysis.settings
    is_mapping = analysis.method in ("mender_map", "wnn_map")
    if is_mapping:
        with findings.noted():
            _open_reference(analysis)
    if analysis.chain in ("stconvm", "mender"):
        from demarcate.config.checks.spatial import check_spatial

        check_spatial(samples, None if is_mapping else settings, findings)
    if analysis.chain == "wnn":
        from demarcate.config.checks.multimodal import check_multimodal

        check_multimodal(
            samples, ("rna",) if is_mapping else settings.modalities, findings, joint=not is_mapping
        )
    if analysis.draws_genes:
        from demarcate.config.checks.genes import check_genes

        with findings.noted():
            check_genes(analysis)
    if analysis.clinical and isinstance(settings, FindingSettings):
        from demarcate.config.checks.outcomes import check_patient_outcomes

        check_patient_outcomes(analysis, findings)
    if analysis.chain == "atlantic":
        from demarcate.config.checks.contacts import check_contacts, check_drawn_files

        for sample in samples:
            check_contacts(sample, settings, findings)
        drawn = analysis.declared.whole(analysis, "draw").files
        check_drawn_files(samples[0], settings.bin_size, drawn, findings)
    if analysis.chain == "hgsurvnet":
        from demarcate.config.checks.outcomes import check_outcomes
        from demarcate.config.checks.slides import check_slides

        check_slides(analysis, findings)
        if analysis.method == "hgsurvnet":
            check_outcomes(analysis, findings)


def _open_reference(analysis: Analysis[Any]) -> None:
    if not isinstance(saved := analysis.result_or_file("reference", "reference.h5"), Path):
        return
    if analysis.method == "mender_map":
        from demarcate.methods.mender.reference import read_reference

        read_reference(saved)
    else:
        from demarcate.methods.wnn.reference import Reference

        Reference.load(saved)
