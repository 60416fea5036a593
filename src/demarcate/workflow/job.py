"""A job: one step on given files, and all that its code may know."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from demarcate.io.sample import Sample
from demarcate.settings import Settings

S = TypeVar("S", bound=Settings)


def digest(value: object) -> str:
    """A short key for plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Needs:
    """What a job asks of the machine. The rates are per GB of the input files behind the job."""

    threads: int = 4
    memory_gb: float = 3
    memory_gb_per_gb: float = 20
    minutes: float = 20
    minutes_per_gb: float = 60
    gpu: bool = False
    """Whether it can use one."""
    encoders: tuple[str, ...] = ()
    """The pretrained models that it loads, for `demarcate fetch`."""


@dataclass(frozen=True)
class Job(Generic[S]):
    """The argument of a step's `run` function."""

    settings: S
    """The values of this step and earlier ones; reading a later one raises."""
    samples: list[Sample]
    seed: int
    inputs: list[Path]
    """The folders of the jobs given as `after`, in that order."""
    out: Path
    """An empty folder to write in. It takes its final name when the step has succeeded."""
    cache: Path
    """A folder that outlives a failed job, for dear pieces such as slide features."""
    files: list[Path] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    """The format version, package versions, settings, seed and inputs, to be stored in result files."""
