"""Carrying out one job."""

import json
import resource
import sys
import time
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

from demarcate.core.threads import thread_count
from demarcate.errors import InputConcern
from demarcate.io.sample import Sample
from demarcate.workflow.job import Job
from demarcate.workflow.provenance import RECORD, describe, read_record
from demarcate.workflow.publish import publishing


def execute(order: dict[str, Any]) -> list[str]:
    """Run what `plan.order` describes, and return the warnings of libraries, for the log."""
    start, cpu_start = time.perf_counter(), _cpu_seconds()
    waited_for = [*order["inputs"], *filter(None, [order["source"]])]
    earlier = {folder: read_record(folder) for folder in waited_for}
    record = describe(order, list(earlier.values()))
    module, model = order["model"].split(":")
    with publishing(Path(order["folder"])) as out, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputConcern)
        job = Job(
            settings=getattr(import_module(module), model).holding_only(order["settings"]),
            samples=[Sample.model_validate(sample) for sample in order["samples"]],
            seed=order["seed"],
            inputs=[Path(folder) for folder in order["inputs"]],
            out=out,
            cache=Path(order["cache"]),
            files=[Path(path) for path in order["files"]],
            details=order["details"],
            provenance=record,
        )
        import_module(order["module"]).run(job)
        steps = {
            step["folder"]: step
            for folder, made in earlier.items()
            # Another analysis, such as a reference, tells of its own steps.
            if not folder.startswith("results")
            for step in made["steps"]
        }
        steps[order["folder"]] = {
            "step": order["step"],
            "folder": order["folder"],
            "threads": thread_count(),
            "wall_seconds": round(time.perf_counter() - start, 2),
            "cpu_seconds": round(_cpu_seconds() - cpu_start, 2),
            "peak_mb": _peak_mb(),
            "concerns": list(dict.fromkeys(str(w.message) for w in caught if w.category is InputConcern)),
        }
        (out / RECORD).write_text(
            json.dumps({**record, "steps": list(steps.values())}, indent=1), encoding="utf-8"
        )
    return [f"{warning.category.__name__}: {warning.message}" for warning in caught]


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _peak_mb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (
        2**20 if sys.platform == "darwin" else 2**10
    )
