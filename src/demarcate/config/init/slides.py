"""Drafting cohorts of slides, with their outcomes where a table was given."""

import re
from pathlib import Path

from demarcate.config.init.draft import Draft, shared_name, shared_start
from demarcate.config.init.survey import Survey
from demarcate.errors import InputError
from demarcate.io.clinical.recognise import clinical_questions
from demarcate.io.slides.listing import is_manifest, list_slides

_GENERAL_NAME = re.compile(r"(?i)features?|feats|slides?|scans|images|wsis?|svs|(h5|pt)(_files)?")
_MISSING_OUTCOMES = (
    "has no survival table, so only features are computed. For survival, give a table with the columns "
    "sample, patient, time_days and event (1 = died) as `clinical`, and add the analysis hgsurvnet."
)


def slide_drafts(survey: Survey) -> list[Draft]:
    drafts = [_of_set(path, survey) for path in survey.take("slide set")]
    for files, what in ((survey.take("slide"), "Slides"), (survey.take("features"), "Features of slides")):
        try:
            if files:
                drafts.append(_of_files(files, what, survey))
        except InputError as error:
            survey.problems.append(str(error))
    tables = [path for path, kind in survey.kinds.items() if kind == "outcomes"]
    for draft in drafts:
        _add_outcomes(draft, tables, survey)
    return drafts


def _of_set(path: Path, survey: Survey) -> Draft:
    if is_manifest(path):
        survey.notes.append(f"{path.name} is a GDC manifest: the run downloads every slide that it needs.")
    what = "A GDC manifest of slides" if is_manifest(path) else "An archive of slides or their features"
    return Draft(shared_name([path]), what, {}, keys={"slides": path})


def _of_files(files: list[Path], what: str, survey: Survey) -> Draft:
    """A folder stays a folder, so that slides which are added later are found. Loose files get a sheet."""
    found, name = list_slides(*files)[0], shared_name(files)
    folders = [path for path in survey.named if all(file.is_relative_to(path) for file in files)]
    for folder in (path for path in (files[0].parent, *sorted(folders)) if folders and path.is_dir()):
        try:
            if list_slides(folder)[0] == found:
                return Draft(_cohort_name(folder, min(folders)), what, {}, keys={"slides": folder})
        except InputError:
            continue
    return Draft(name, what, {}, [{"sample": slide, "path": path} for slide, path in found.items()])


def _cohort_name(folder: Path, given: Path) -> str:
    """A name such as `features` says nothing of the cohort, so that of the folder that was given is taken."""
    return shared_name([given if _GENERAL_NAME.fullmatch(folder.name) else folder])


def _add_outcomes(draft: Draft, tables: list[Path], survey: Survey) -> None:
    """Of several tables, a cohort takes the one whose name begins most like its own."""
    likeness = [shared_start(shared_name([table]), draft.name) for table in tables]
    if not tables or likeness.count(max(likeness)) > 1:
        draft.analyses = {"slide_features": {}}
        unclear = "could belong to several survival tables. Name one as `clinical`, and add hgsurvnet."
        survey.notes.append(f"{draft.name} {unclear if tables else _MISSING_OUTCOMES}")
        return
    table = tables[likeness.index(max(likeness))]
    questions = clinical_questions(table) or ()
    draft.keys["clinical"] = {"path": table}
    draft.analyses = {"hgsurvnet": {}}
    draft.hint = "To use clinical columns beside the images, add covariates: [age] between the braces."
    survey.notes += [f"Before running {draft.name}, under `clinical`: {question}" for question in questions]
    survey.claim(table)
