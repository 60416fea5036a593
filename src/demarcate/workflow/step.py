"""The frame around a rule's script. Import it first: libraries read their threads as they load."""

import atexit
import gc
import json
import resource
import shutil
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from demarcate.core.threads import thread_count
from demarcate.errors import InputConcern
from demarcate.io.atomic import atomic_path
from demarcate.io.sample import Clinical, Sample
from demarcate.settings import Settings
from demarcate.workflow.process import logged, prepare_process
from demarcate.workflow.records import WORK_RECORD, Record, earlier_records, provenance
from demarcate.workflow.users_files import bring_back, files_in


def _clock() -> tuple[float, float]:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return time.perf_counter(), sum(usage.ru_utime + usage.ru_stime for usage in usages)


prepare_process()
gc.disable()
_loaded = [_clock()]
"""A script's imports count towards its time."""


@dataclass(frozen=True)
class Job:
    """All that a script may know."""

    input: SimpleNamespace
    """The rule's named inputs, as paths or lists of paths."""
    output: SimpleNamespace
    """Paths to write. They take the names of the rule's outputs when the script has succeeded."""
    settings: Any
    """The values of this step and of earlier ones. Reading a later one raises."""
    samples: list[Sample]
    """Before `evaluate`, without anything that serves scoring."""
    seed: int
    clinical: Clinical | None
    files: dict[str, Path]
    options: dict[str, Any]
    provenance: Record
    """The format version, package versions, settings, seed and inputs, to be stored in result files."""
    method: str | None = None
    """Known to the steps that fill results/."""
    cache: Path = Path("work", "cache")
    """A folder that outlives a failed job, for dear pieces such as slide features."""


@contextmanager
def step(snakemake: Any, model: type[Settings] | None = None) -> Iterator[Job]:
    """Keep the job's log and record. A step that fills results/ needs no `model`: it has its method's."""
    if _loaded:
        # What imports create lives to the end, so looking through it for garbage is a waste.
        gc.freeze()
        gc.enable()
        # So is Python's last look, which takes a second after torch. A step closes its own files.
        atexit.register(gc.freeze)
    started = _loaded.pop() if _loaded else _clock()
    given, wildcards = snakemake.params.given, dict(snakemake.wildcards.items())
    names = [wildcards[name] for name in ("dataset", "analysis", "sample") if name in wildcards]
    outputs = {name: Path(path) for name, path in snakemake.output.items()}
    record = Path(given.get("record") or next(iter(outputs.values())).with_name(WORK_RECORD))
    with (
        logged(Path(snakemake.log[0]), ", ".join([*names, snakemake.rule])) as log,
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always", InputConcern)
        record.unlink(missing_ok=True)
        folder = Path("results", wildcards["analysis"]) if "analysis" in wildcards else None
        earlier = earlier_records(list(map(Path, snakemake.input)), folder)
        described = provenance(given, given["key"], earlier)
        with _staged(outputs) as staged:
            yield _job(snakemake, given, model, staged, described)
            concerns = [str(one.message) for one in caught if one.category is InputConcern]
            own = _cost(started) | {"step": given["step"], "concerns": list(dict.fromkeys(concerns))}
            steps = {one["job"]: one for made in earlier for one in made["steps"]}
            described["steps"] = list((steps | {str(record): {"job": str(record), **own}}).values())
            if "provenance" in staged:
                staged["provenance"].write_text(json.dumps(described, indent=1), encoding="utf-8")
        written = [str(file) for path in outputs.values() for file in files_in(path)]
        place = {"config": given.get("config"), "outputs": list(map(str, outputs.values())), "files": written}
        for path in filter(Path.is_dir, outputs.values()):
            bring_back(path)
        with atomic_path(record) as partial:
            partial.write_text(json.dumps(described | place), encoding="utf-8")
        log += [f"{warning.category.__name__}: {warning.message}" for warning in caught]


def _job(
    snakemake: Any, given: dict[str, Any], model: type[Settings] | None, staged: dict[str, Path], made: Record
) -> Job:
    if model is None and "method" in given:
        from demarcate.config.registry import methods

        model = methods()[given["method"]].settings
    inputs = {
        name: Path(value) if isinstance(value, str) else list(map(Path, value))
        for name, value in snakemake.input.items()
    }
    return Job(
        input=SimpleNamespace(**inputs),
        output=SimpleNamespace(**staged),
        settings=(model or Settings).partial(given.get("settings", {})),
        samples=[Sample.model_validate(sample) for sample in given.get("samples", ())],
        seed=given.get("seed", 0),
        clinical=Clinical.model_validate(given["clinical"]) if given.get("clinical") else None,
        files={name: Path(path) for name, path in given.get("files", {}).items()},
        options=given.get("options", {}),
        provenance=dict(made),
        method=given.get("method"),
    )


@contextmanager
def _staged(outputs: dict[str, Path]) -> Iterator[dict[str, Path]]:
    """A kill must leave no partial file under a final name. An output without a suffix is a folder."""
    staged = {name: path.with_name(f".{path.stem}.partial{path.suffix}") for name, path in outputs.items()}

    def clear() -> None:
        for path in staged.values():
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    clear()
    try:
        for name in (name for name, path in outputs.items() if not path.suffix):
            staged[name].mkdir()
        yield staged
        for name, path in staged.items():
            path.replace(outputs[name])
    finally:
        clear()


def _cost(started: tuple[float, float]) -> dict[str, float]:
    wall, cpu = (round(now - then, 2) for now, then in zip(_clock(), started, strict=True))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**10
    return {"threads": thread_count(), "wall_seconds": wall, "cpu_seconds": cpu, "peak_mb": peak_mb}
