"""A checked analysis of a data set, and the parts into which its method divides the samples."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from demarcate.config.datasets import Dataset
from demarcate.config.paths import user_path
from demarcate.config.sources import Source
from demarcate.core.group_settings import NameSettings
from demarcate.errors import InputError
from demarcate.io.sample import Clinical, Sample
from demarcate.settings import Settings

S = TypeVar("S", bound=Settings)


def path_name(name: str) -> str:
    """A name as it stands in paths. Snakemake takes {this} for a wildcard, and <this> for a variable."""
    return re.sub(r"[{}]|<\w+>", lambda found: quote(found[0]), name)


@dataclass(frozen=True)
class Result:
    """A file that a step of another analysis writes into results/."""

    analysis: "Analysis[Any]"
    step: str
    name: str

    @property
    def path(self) -> Path:
        return self.analysis.folder / self.name


@dataclass(frozen=True, eq=False)
class Part:
    """Samples that go through some steps together, with all else that those steps are given.

    Their files are keyed by all of this, so analyses with equal parts share them.
    """

    name: str
    """For paths and logs: the sample, or `all`."""
    settings: Settings
    samples: Sequence[Sample] = ()
    seed: int = 0
    clinical: Clinical | None = None
    files: Mapping[str, Path | Result] = field(default_factory=dict)
    """Other files or folders to read, such as a reference."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Other plain values."""
    extras_from: str = "preprocess"
    """The first step that is given `clinical`, `files` and `options`."""
    after: Sequence["Part"] = ()
    """Other parts of the analysis, whose files it reads. Its key covers theirs."""
    role: str = ""
    """Tells parts apart where an analysis has several kinds, such as slides and a cohort."""


def _whole(analysis: "Analysis[Any]", step: str) -> Part:
    return analysis.whole()


@dataclass(frozen=True)
class Method:
    """A value of `method` in the config."""

    summary: str
    chain: str
    """The name of its folders in methods/ and scripts/."""
    settings: type[Settings]
    parts: Callable[["Analysis[Any]"], list[Part]]
    """What the steps in work/ are given. Raises `InputError` for what the config alone shows."""
    whole: Callable[["Analysis[Any]", str], Part] = _whole
    """What the named step that fills results/ is given."""
    kind: Callable[["Analysis[Any]"], str] = lambda analysis: analysis.method
    """Chooses the rules."""
    encoders: Callable[["Analysis[Any]"], list[str]] = lambda analysis: []
    """The pretrained models that it loads, for `demarcate fetch`."""
    needs_torch: bool = False


@dataclass(frozen=True, eq=False)
class Analysis(Generic[S]):
    dataset: Dataset
    name: str
    method: str
    declared: Method
    settings: S
    seed: int
    place: str
    """Where the user wrote it, to begin an error with."""
    base: Path
    """The folder that its relative paths start from."""
    result_of: Callable[[str], "Analysis[Any] | None"]
    """The config's `<dataset>/<analysis>`, if it has one."""
    siblings: Callable[[], list["Analysis[Any]"]] = list
    """The other analyses of its data set; while the config is being loaded, only the earlier ones."""

    @property
    def title(self) -> str:
        return f"{self.dataset.name}/{self.name}"

    @property
    def folder(self) -> Path:
        return Path("results", self.title)

    @property
    def chain(self) -> str:
        return self.declared.chain

    @property
    def samples(self) -> tuple[Sample, ...]:
        return self.dataset.samples

    @property
    def slides(self) -> Path | None:
        """A folder, glob, archive or GDC manifest."""
        return self.dataset.slides

    @property
    def clinical(self) -> Clinical | None:
        return self.dataset.clinical

    @property
    def shared(self) -> Sample:
        """The sample columns that are set once for the whole data set, such as `mpp`."""
        return self.dataset.shared

    @property
    def source(self) -> Source | None:
        """Set when the input files may still have to be downloaded or simulated: do not open them."""
        return self.dataset.source

    @property
    def draws_genes(self) -> bool:
        """Whether `genes` names features of spots or cells. That of a TAD caller is a file."""
        return isinstance(self.settings, NameSettings) and bool(self.settings.genes)

    @cached_property
    def sample_names(self) -> set[str]:
        return {sample.sample for sample in self.samples}

    @cached_property
    def kind(self) -> str:
        return self.declared.kind(self)

    @cached_property
    def parts(self) -> list[Part]:
        return self.declared.parts(self)

    def whole(self, **others: Any) -> Part:
        """All samples as one part."""
        name = self.samples[0].sample if len(self.samples) == 1 else "all"
        return replace(Part(name, self.settings, self.samples, self.seed), **others)

    def resolve(self, path: str | Path) -> Path:
        return user_path(path, self.base, self.place)

    def require_samples(self) -> None:
        if not self.samples:
            raise InputError(f"{self.place}: {self.method} needs `samples`. Add them to the data set.")

    def result_or_file(self, parameter: str, file_name: str) -> "Analysis[Any] | Path":
        """What a parameter such as `reference` names: another analysis, or a saved file."""
        given = getattr(self.settings, parameter)
        path = self.resolve(given)
        is_a_result = path.parts[:1] == ("results",) and path.name == file_name
        found = self.result_of("/".join(path.parts[1:-1]) if is_a_result else given) or path
        if isinstance(found, Path) and not found.is_file():
            raise InputError(
                f"{self.place}: {parameter} {given} is neither an analysis of this config nor a file. "
                f"Give <dataset>/<analysis>, or the path of a {file_name}."
            )
        return found
