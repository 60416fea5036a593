"""Snakemake with its scripts run in this process, so that tests and benchmarks import each library once."""

import json
import runpy
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from snakemake import cli, script
from snakemake.iocontainers import Snakemake

from demarcate.config.load import load_project
from demarcate.workflow import process
from demarcate.workflow.paths import SNAKEFILE


def run_in_process(config: Path, directory: Path, *, up_to: str = "", **overrides: object) -> Path:
    """Run `config` in `directory`, and return the results folder. A job's error is raised as it is.

    `up_to` names a file of each analysis's results. What that does not need, such as figures, is not made.
    """
    config, directory = Path(config).resolve(), Path(directory).resolve()
    directory.mkdir(parents=True, exist_ok=True)
    errors: list[BaseException] = []

    def evaluate(job: script.PythonScript, edit: bool = False) -> None:
        given = (job.input, job.output, job.params, job.wildcards, job.threads, job.resources, job.log)
        snakemake = Snakemake(*given, job.config, job.rulename, None)
        try:
            runpy.run_path(job.path.get_path_or_uri(secret_free=True), {"snakemake": snakemake})
        except SystemExit:
            raise RuntimeError(f"{job.rulename} failed") from None

    def cause(error: Exception) -> str:
        errors.append(error)
        return str(error)

    with (
        chdir(directory),
        patch.object(script.PythonScript, "evaluate", evaluate),
        patch.object(process, "_cause", cause),
        patch.dict("os.environ"),
    ):
        project = load_project([config], overrides)  # The Snakefile would exit on a mistake.
        options: list[object] = [f"results/{name}/{up_to}" for name in project.analyses if up_to]
        options += ["--snakefile", SNAKEFILE, "--configfile", config, "--cores", 1, "--quiet", "all"]
        options += ["--config", *(f"{key}={json.dumps(value)}" for key, value in overrides.items())]
        parser, arguments = cli.parse_args(list(map(str, options)))
        if not cli.args_to_api(arguments, parser):
            raise errors[0] if errors else RuntimeError("Snakemake failed, and has printed why.")
    return directory / "results"


if __name__ == "__main__":
    run_in_process(*map(Path, sys.argv[1:]))
