"""Joining slides to patients, with the reason for everything that is left out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from demarcate.errors import InputError, concern, examples
from demarcate.io.clinical.endpoints import OVERALL, UNSTATED, Endpoint
from demarcate.io.clinical.leaks import refuse_lost_group
from demarcate.io.clinical.read import ClinicalTable
from demarcate.io.sample import Sample
from demarcate.io.slides.listing import FEATURE_SUFFIXES, IMAGE_SUFFIXES

_TCGA_PATIENT = re.compile(r"TCGA-(\w\w)-\w{4}")
_TCGA_SLIDE = re.compile(r"TCGA-\w\w-\w{4}-\d\d[A-Z]-\w\w-\w{3}(?=\.|$)")
_NOT_LISTED = "not in the clinical table"


@dataclass(frozen=True)
class Cohort:
    patients: pd.DataFrame
    """By patient, in order of name: time in days, event, age, site and fold."""
    covariates: pd.DataFrame
    slides: dict[str, list[str]]
    """Each patient's, in the same order."""
    left_out: pd.DataFrame
    """patient, slide, reason"""
    endpoint: Endpoint = UNSTATED


def patient_in_name(slide: str) -> str:
    """Whose slide it is when nothing says so: its TCGA barcode's, or a patient of its own."""
    barcode = _TCGA_PATIENT.match(slide)
    return barcode[0] if barcode else slide


def _slide_key(name: str) -> str:
    """Tables name a slide with or without its file's ending, or its TCGA UUID."""
    barcode, (stem, dot, ending) = _TCGA_SLIDE.match(name), name.rpartition(".")
    if barcode:
        return barcode[0]
    has_ending = f"{dot}{ending}".lower() in (*IMAGE_SUFFIXES, *FEATURE_SUFFIXES, ".ome")
    return _slide_key(stem) if has_ending else name


def _owners(
    slides: Iterable[str], rows: pd.DataFrame, given: Mapping[str, str], place: object
) -> dict[str, str]:
    """Each known slide's patient: by the slide column, or else by how the slide's name begins."""
    listed: dict[str, str] = {}
    for line, slide, patient in zip(rows.index, rows["sample"], rows["patient"], strict=True):
        if slide and listed.setdefault(_slide_key(slide), patient) != patient:
            raise InputError(f"{place}, line {line}: slide {slide} belongs to two patients. Mend one row.")
    if owners := {slide: listed[_slide_key(slide)] for slide in slides if _slide_key(slide) in listed}:
        return owners
    patients = set(rows["patient"])
    for slide in slides:
        starts = [slide, *reversed([slide[: gap.start()] for gap in re.finditer(r"[-_. ]", slide)])]
        candidates = [given[slide]] if slide in given else starts
        if owner := next((name for name in candidates if name in patients), None):
            owners[slide] = owner
    return owners


def _patients_of(samples: Sequence[Sample]) -> dict[str, str]:
    return {sample.sample: sample.patient for sample in samples if sample.patient}


def _with_patients(rows: pd.DataFrame, given: Mapping[str, str], place: object) -> pd.DataFrame:
    keys = rows["sample"].map(_slide_key)
    of_sheet = keys.map({_slide_key(slide): patient for slide, patient in given.items()}).astype(object)
    if rows["patient"].eq("").all():
        if rows["time"].notna().any() and not given and not keys.str.match(_TCGA_PATIENT.pattern).all():
            concern(
                f"{place} names no patients, so each slide counts as one. If some share a patient, add a "
                "`patient` column, or the scores will be too high."
            )
        rows = rows.assign(patient=of_sheet.where(of_sheet.notna(), keys.map(patient_in_name)))
    # Xena leaves some samples' patients blank.
    by_barcode = rows["patient"].eq("") & keys.str.match(_TCGA_PATIENT.pattern)
    rows = rows.assign(patient=rows["patient"].mask(by_barcode, keys.map(patient_in_name)))
    # Were it a patient of its own, such a slide could be scored by a model that has seen its sister.
    if len(blank := rows.index[rows["patient"] == ""]):
        raise InputError(f"{place}, line {blank[0]}: the patient is blank. Fill it in for all rows.")
    return rows


def _one_row_a_patient(values: pd.DataFrame, patient: pd.Series, place: object) -> pd.DataFrame:
    groups = values.mask(values.eq("")).groupby(patient)
    for name in values.columns:
        if len(differing := groups[name].nunique().loc[lambda count: count > 1]):
            lines = examples(values.index[patient == differing.index[0]], 6)
            raise InputError(
                f"{place}, lines {lines}: patient {differing.index[0]} has more than one {name}. Make the "
                "rows agree."
            )
    return groups.first()


def _patient_metadata(
    rows: pd.DataFrame, slides_of: Mapping[str, list[str]], samples: Sequence[Sample], place: object
) -> pd.DataFrame:
    """What the table leaves blank of site and fold comes from the sample sheet, and then from a barcode."""
    patients = _one_row_a_patient(rows[["time", "event", "site", "fold"]], rows["patient"], place)
    patients = patients.reindex(pd.Index(sorted(slides_of), name="patient"))
    patients["age"] = rows["age"].groupby(rows["patient"]).min()
    sheet = {sample.sample: sample for sample in samples}
    for label in ("site", "fold"):
        values = []
        for name, value in patients[label].items():
            in_sheet = {getattr(sheet.get(slide), label, None) for slide in slides_of[name]} - {None}
            if len(stated := in_sheet | ({value} if pd.notna(value) else set())) > 1:
                raise InputError(
                    f"Patient {name} has several {label}s: {examples(sorted(stated, key=str))}. Keep one."
                )
            barcode = _TCGA_PATIENT.match(name) if label == "site" else None
            values.append(stated.pop() if stated else barcode[1] if barcode else "")
        patients[label] = values
    return patients


def _why_unusable(time: float, event: float, endpoint: Endpoint) -> str:
    if pd.isna(event):
        return f"{'vital status' if endpoint == OVERALL else endpoint.event} not known"
    if pd.isna(time):
        return f"{endpoint.event} at an unknown time" if event else "no follow-up time"
    return "" if time > 0 else f"time is {time:g} days"


def join(
    slides: Iterable[str],
    table: ClinicalTable,
    *,
    samples: Sequence[Sample] = (),
    unusable: Mapping[str, str] | None = None,
    outcomes: bool = True,
) -> Cohort:
    """`unusable` gives the reason for further slides that are already out. `samples` may name patients."""
    slides, unusable = sorted(slides), unusable or {}
    given = _patients_of(samples)
    rows = _with_patients(table.rows, given, table.path)
    owners = _owners([*slides, *unusable], rows, given, table.path)
    unselected = _owners(slides, table.unselected, given, table.path)
    left_out = [(owners.get(slide, ""), slide, reason) for slide, reason in unusable.items()]
    slides_of = defaultdict(list)
    for slide in slides:
        if slide in owners:
            slides_of[owners[slide]].append(slide)
        elif not outcomes and table.covariates.columns.empty and slide not in unselected:
            slides_of[given.get(slide) or patient_in_name(slide)].append(slide)
        else:
            reason = "not selected by `where`" if slide in unselected else _NOT_LISTED
            left_out.append((given.get(slide, ""), slide, reason))
    if not slides_of:
        ids = rows["sample"] if rows["sample"].ne("").any() else rows["patient"]
        raise InputError(
            f"{table.path} names none of the slides: it has {examples(ids)}, and they are "
            f"{examples(slides)}. Name the column of slides or patients with `columns: {{sample: …}}` or "
            "`columns: {patient: …}`."
        )
    if strangers := [slide for _, slide, reason in left_out if reason == _NOT_LISTED]:
        concern(
            f"{len(strangers)} slides are not in the clinical table and are left out: {examples(strangers)}."
        )

    has_slides = rows["patient"].isin(list(slides_of))
    used = rows[has_slides]
    patients = _patient_metadata(used, slides_of, samples, table.path)
    if outcomes:
        refuse_lost_group(patients, table.path)
    reasons = {
        name: _why_unusable(one.time, one.event, table.endpoint)
        for name, one in patients.iterrows()
        if outcomes
    }
    if dropped := [name for name, reason in reasons.items() if reason]:
        concern(
            f"{len(dropped)} patients have slides but no usable outcome and are left out: "
            f"{examples(dropped)}."
        )
    left_out += [(name, slide, reasons[name]) for name in dropped for slide in slides_of[name]]
    left_out += [(name, "", "no usable slide") for name in sorted(set(rows["patient"][~has_slides]))]
    patients = patients.drop(index=dropped)
    covariates = _one_row_a_patient(table.covariates[has_slides], used["patient"], table.path)
    return Cohort(
        patients,
        covariates.reindex(patients.index),
        {name: slides_of[name] for name in patients.index},
        pd.DataFrame(left_out, columns=["patient", "slide", "reason"]),
        table.endpoint,
    )


def patient_outcomes(table: ClinicalTable, samples: Sequence[Sample] = ()) -> pd.DataFrame:
    """time and event of each patient who has usable ones, whether or not they have slides."""
    rows = _with_patients(table.rows, _patients_of(samples), table.path)
    outcomes = _one_row_a_patient(rows[["time", "event"]], rows["patient"], table.path)
    return outcomes[[not _why_unusable(time, event, table.endpoint) for time, event in outcomes.to_numpy()]]


def patient_sites(table: ClinicalTable, samples: Sequence[Sample] = ()) -> pd.Series:
    """Each patient's site, from the table or a barcode, or blank."""
    rows = _with_patients(table.rows, _patients_of(samples), table.path)
    in_barcode = rows["patient"].str.extract(f"^{_TCGA_PATIENT.pattern}")[0]
    return rows["site"].mask(rows["site"].eq(""), in_barcode).groupby(rows["patient"]).first().fillna("")


def patient_covariates(table: ClinicalTable, samples: Sequence[Sample] = ()) -> pd.DataFrame:
    """Each patient's covariates, and `age` if the table has one."""
    rows = _with_patients(table.rows, _patients_of(samples), table.path)
    metadata = _one_row_a_patient(table.covariates, rows["patient"], table.path)
    if rows["age"].isna().all() or "age" in metadata:
        return metadata
    return metadata.assign(age=rows["age"].groupby(rows["patient"]).min())
