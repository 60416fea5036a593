"""Scoring new patients with a fitted model."""

from collections.abc import Callable

import pandas as pd

from demarcate.errors import InputError, concern, examples
from demarcate.io.clinical.join import Cohort
from demarcate.io.slides.bag import Bag
from demarcate.methods.hgsurvnet.model import Model, grouped
from demarcate.methods.hgsurvnet.patient import Patient, build_patients

_FARTHEST_USUAL_SHIFT = 2.0


def predict(model: Model, cohort: Cohort, read: Callable[[str], Bag]) -> tuple[pd.DataFrame, list[Patient]]:
    """Each patient's risk and group, and the patients as the model saw them."""
    patients = build_patients(cohort.slides, lambda slide: _suited(read(slide), model), model.settings)
    network = model.members[0].network
    centre, scale = network.centre.numpy(force=True), network.scale.numpy(force=True)
    shifts = [(((patient.mean - centre) / scale) ** 2).mean() ** 0.5 for patient in patients]
    if far := [
        name for name, shift in zip(cohort.slides, shifts, strict=True) if shift > _FARTHEST_USUAL_SHIFT
    ]:
        concern(
            f"The features of {len(far)} patients lie far from those that the model was fitted to "
            f"({examples(far)}). Check their encoder, stain and scale before trusting their risks."
        )
    for name in model.covariates.medians:
        if not pd.api.types.is_numeric_dtype(cohort.covariates[name]):
            raise InputError(
                f"The model takes the covariate {name} as a number, but here it is text. Mend it."
            )
    return grouped(pd.Series(model.risk(patients, cohort.covariates), cohort.patients.index)), patients


def _suited(bag: Bag, model: Model) -> Bag:
    width = bag.features.shape[1]
    if width != model.n_features or (bag.encoder and model.encoder and bag.encoder != model.encoder):
        raise InputError(
            f"{bag.slide} has {width} features from {bag.encoder or 'an unstated encoder'}, but the model "
            f"takes {model.n_features} from {model.encoder or 'an unstated encoder'}. Encode it as the "
            "model's were."
        )
    if bag.coords is None and model.settings.hypergraph != "phenotype":
        raise InputError(
            f"{bag.slide} has no coordinates, which this model needs. Give features with coordinates, or "
            "fit a model with hypergraph: phenotype."
        )
    return bag
