"""HGSurvNet from Python."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from demarcate.analysis.patch_shares import share_table
from demarcate.analysis.risk_evaluation import RiskEvaluation, evaluate_risks
from demarcate.api.parameters import with_checks, with_settings
from demarcate.core.devices import pick_device
from demarcate.errors import InputError, examples
from demarcate.io.clinical.join import Cohort, join
from demarcate.io.clinical.read import Table, read_given
from demarcate.io.sample import Sample
from demarcate.io.slides.bag import Bag, read_bag
from demarcate.io.slides.listing import find_slides, is_image
from demarcate.methods.hgsurvnet.cross_validation import CrossValidation
from demarcate.methods.hgsurvnet.explain import patch_shares
from demarcate.methods.hgsurvnet.model import Model
from demarcate.methods.hgsurvnet.model_file import load_model, save_model
from demarcate.methods.hgsurvnet.predict import patients_for, predict
from demarcate.methods.hgsurvnet.settings import HGSurvNetSettings
from demarcate.methods.hgsurvnet.slides.settings import SlideSettings
from demarcate.report.sections.survival_headline import headline

Slides = Iterable[Bag] | str | PathLike[str]


@dataclass(frozen=True)
class SurvivalResult:
    risk: pd.DataFrame
    """By patient, as patients.tsv: out-of-fold risks and survival probabilities, and the outcome."""
    evaluation: RiskEvaluation
    """The tables `metrics`, `comparison`, `hazard_ratios` and `calibration`."""
    curves: pd.DataFrame
    left_out: pd.DataFrame
    model: Model
    """Fitted to all patients, or to those of the fold `train`, as are the baselines that it holds."""

    @property
    def c_index(self) -> pd.DataFrame:
        """By model: the mean over folds, and its 95% interval."""
        return self.evaluation.comparison[["c_index", "low", "high"]]

    @property
    def headline(self) -> str:
        return headline(self.evaluation)

    def save_model(self, path: str | PathLike[str]) -> None:
        save_model(self.model, Path(path))


@with_settings(HGSurvNetSettings, without=["skip_bad_slides", "heat_maps"])
def hgsurvnet(
    slides: Slides, clinical: Table, *, seed: int = 0, settings: HGSurvNetSettings
) -> SurvivalResult:
    """Cross-validate HGSurvNet (Di et al. 2022) and its baselines, then fit it to all patients.

    `slides` is what `slide_features` returns, or a folder or glob of feature files. `clinical` is a
    DataFrame, a path, or the config's `clinical` block, whose `path` may be a DataFrame. Nothing is written.
    The parameters of encoding are only stored in the model, so that the workflow encodes new slides alike.
    """
    cohort, read = _cohort(slides, clinical, settings.covariates, settings, outcomes=True)
    kinds: set[tuple[str, int]] = set()

    def read_alike(slide: str) -> Bag:
        bag = read(slide)
        kinds.add((bag.encoder, bag.features.shape[1]))
        if len(kinds) > 1:
            raise InputError(
                f"The slides' features come from different encoders: {examples(sorted(kinds))}. "
                "Use one for all."
            )
        return bag

    validation = CrossValidation.of(cohort, read_alike, settings, seed)
    patients, curves, model = validation.run(kinds.pop()[0])
    return SurvivalResult(patients, evaluate_risks(patients), curves, cohort.left_out, model)


@with_checks
def hgsurvnet_predict(
    slides: Slides,
    model: Model | str | PathLike[str],
    clinical: Table | None = None,
    *,
    device: str = "auto",
    tcga_slides: str = "diagnostic",
) -> pd.DataFrame:
    """By patient: `risk`, a log hazard ratio to the mean training patient, and `group`, high or low.

    Further columns hold survival probabilities, the baselines' risks and any outcomes, for `evaluate_risks`.
    `model` is a result's `model` or a saved file. `clinical` says whose slides they are and holds the model's
    covariates; without it, each slide is a patient, or its TCGA barcode names one.
    """
    settings = SlideSettings.checked({"device": device, "tcga_slides": tcga_slides}, "hgsurvnet_predict")
    model = _loaded(model, settings)
    return predict(model, *_cohort(slides, clinical, model.settings.covariates, settings, outcomes=False))[0]


@with_checks
def hgsurvnet_explain(
    slides: Bag | Slides, model: Model | str | PathLike[str], *, device: str = "auto"
) -> pd.DataFrame:
    """Each patch's share of one patient's risk, for `pl.heat_map`. `slides` are that patient's.

    The columns are slide, patch, x, y, `share` and `risk`. The shares sum to what the image adds to the
    patient's risk, and `risk` is what it would add if all patches were like this one.
    """
    model = _loaded(model, SlideSettings.checked({"device": device}, "hgsurvnet_explain"))
    sources = _by_name([slides] if isinstance(slides, Bag) else slides)
    bags = {name: one if isinstance(one, Bag) else read_bag(one) for name, one in sources.items()}
    if not bags:
        raise InputError("hgsurvnet_explain got no slide. Give the slides of one patient.")
    shares = patch_shares(model, *patients_for(model, {next(iter(bags)): list(bags)}, bags.__getitem__))
    n_patches = sum(map(len, shares.values()))
    return pd.concat(
        [share_table(bags[name], own, n_patches) for name, own in shares.items()], ignore_index=True
    )


def _loaded(model: Model | str | PathLike[str], settings: SlideSettings) -> Model:
    return model if isinstance(model, Model) else load_model(Path(model), pick_device(settings.device))


def _cohort(
    slides: Slides,
    clinical: Table | None,
    covariates: Sequence[str],
    settings: SlideSettings,
    *,
    outcomes: bool,
) -> tuple[Cohort, Callable[[str], Bag]]:
    sources = _by_name(slides)
    unwanted = settings.unwanted(sources)
    names = [name for name in sources if name not in unwanted]
    table = read_given(clinical, [Sample(sample=name) for name in names], covariates, outcomes=outcomes)

    def read(slide: str) -> Bag:
        source = sources[slide]
        return source if isinstance(source, Bag) else read_bag(source)

    return join(names, table, unusable=unwanted, outcomes=outcomes), read


def _by_name(slides: Slides) -> Mapping[str, Bag | Path]:
    if isinstance(slides, str | PathLike):
        files = find_slides(Path(slides))
        if any(map(is_image, files.values())):
            raise InputError(
                f"{slides} holds images. Pass demarcate.slide_features({str(slides)!r}) instead."
            )
        return files
    bags: dict[str, Bag] = {}
    for bag in slides:
        if bags.setdefault(bag.slide, bag) is not bag:
            raise InputError(f"Two slides are called {bag.slide}. Rename one.")
    return bags
