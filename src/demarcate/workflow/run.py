"""One start of Snakemake: what a job's wildcards stand for, and the run's first and last acts."""

import os
import secrets
import sys
import time
import warnings
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from demarcate.config.analysis import Analysis, Part, path_name
from demarcate.config.load import Project
from demarcate.config.methods.cohort import has_cohort
from demarcate.errors import InputError
from demarcate.workflow.keys import STATE, WORK_STEPS, Given, Keys
from demarcate.workflow.locks import announce_run
from demarcate.workflow.process import SCHEDULER_PID, cancel_scheduler_timers, failures
from demarcate.workflow.records import read_record, record_path
from demarcate.workflow.results import RESULTS, Results

Wildcards = Mapping[str, Any]
OUTDATED = STATE / "outdated"
"""Newer than every result, and so the input that makes Snakemake rerun one."""
_MOST_CONCERNS = 20


class Run:
    def __init__(self, project: Project, *, is_main: bool, dry_run: bool) -> None:
        """`is_main` is false in the Snakemake that a cluster starts for one job."""
        self.project, self.keys, self._started = project, Keys(project), time.time()
        self.results = Results(self.keys)
        os.environ[SCHEDULER_PID] = str(os.getpid())
        if not is_main:
            return
        if any(getattr(one.settings, "device", "") == "cuda" for one in project.analyses.values()):
            # On a login node conda sees no driver, and would build the steps' environment for the CPU.
            os.environ.setdefault("CONDA_OVERRIDE_CUDA", "12.9")
        for name in project.datasets:
            self.keys.page(name)
        self.keys.checksums.save()
        self.results.refuse_to_replace_others()
        STATE.mkdir(parents=True, exist_ok=True)
        OUTDATED.write_text(secrets.token_hex())
        if not dry_run and announce_run():
            self.results.shelter_users_files()
            self._forget_cleared_downloads()

    def _forget_cleared_downloads(self) -> None:
        """Have a data set fetched again, once a job needs it, if its files have left the shared cache."""
        for source in filter(None, (analysis.source for analysis in self.project.analyses.values())):
            if not all((source.folder / download["path"]).exists() for download in source.downloads):
                source.target.unlink(missing_ok=True)

    def find(self, wildcards: Wildcards) -> tuple[Analysis[Any], Part | None]:
        """A job's analysis, and in work/ its part. Of analyses that share the job, any will do."""
        if title := wildcards.get("analysis"):
            return self.project.analyses[title], None
        step = next(step for step in reversed(WORK_STEPS) if wildcards.get(step))
        for analysis, part in self.keys.parts_named[wildcards["dataset"], wildcards["sample"]]:
            if self.keys.work(analysis, part, step).key == wildcards[step]:
                return analysis, part
        sys.exit(f"The config, code or input of {wildcards['dataset']} changed during the run. Run it again.")

    def given(self, wildcards: Wildcards, step: str | None = None) -> Given:
        """Without `step`, that of the last step, or in work/ of the last that computes."""
        if step == "page":
            return self.keys.page(wildcards["dataset"])
        analysis, part = self.find(wildcards)
        if part is None:
            return self.keys.result(analysis, step or "write", wildcards.get("sample"))
        return self.keys.work(analysis, part, step or "cluster")

    def has_cohort(self, analysis: Analysis[Any]) -> bool:
        """Finding out may open every input, so the answer is kept under a key that covers their content."""
        yes, no = (STATE / "cohorts" / f"{self.keys.result(analysis, 'cohort').key}.{one}" for one in "10")
        if not (yes.exists() or no.exists()):
            yes.parent.mkdir(parents=True, exist_ok=True)
            (yes if has_cohort(analysis) else no).touch()
        return yes.exists()

    def record_of(self, wildcards: Wildcards, step: str) -> Path | None:
        if step in WORK_STEPS:
            return None
        folder = RESULTS / (wildcards.get("analysis") or wildcards["dataset"])
        return record_path(folder, step, wildcards.get("sample"))

    def paths(self, pattern: str, wildcards: Wildcards, role: str = "") -> list[str]:
        """The files of an output `pattern` that belong to a job's analysis, or to its one sample."""
        analysis, own = self.find(wildcards)
        sample = wildcards.get("sample")
        if "{analysis}" in pattern:
            of_samples = "{sample}" in pattern and not sample
            names = [path_name(one.sample) for one in analysis.samples] if of_samples else [sample]
            return [pattern.format(analysis=analysis.title, sample=name) for name in names]
        if own and own.role == role:
            parts = [own]
        elif sample and not own:
            named = self.keys.parts_named[analysis.dataset.name, sample]
            parts = [part for owner, part in named if owner is analysis and part.role == role]
        else:
            parts = [part for part in analysis.parts if part.role == role]
        steps = [step for step in WORK_STEPS if f"{{{step}}}" in pattern]
        return [
            pattern.format(
                dataset=analysis.dataset.name,
                sample=path_name(part.name),
                **{step: self.keys.work(analysis, part, step).key for step in steps},
            )
            for part in parts
        ]

    def begin(self, jobs: Iterable[Any], *, on_cluster: bool) -> None:
        """`jobs` are those that Snakemake is about to run."""
        jobs = list(jobs)
        self._check_genes({job.wildcards.get("dataset") for job in jobs if job.wildcards.get("preprocess")})
        wildcards = [job.wildcards for job in jobs if any(path.startswith("results") for path in job.output)]
        self.results.make_room_for(Path(path) for job in jobs for path in job.output)
        self.results.withdraw(filter(None, (one.get("analysis") or one.get("dataset") for one in wildcards)))
        if on_cluster:
            from demarcate.workflow.prefetch import fetch_encoders_for_nodes

            fetch_encoders_for_nodes(self.project)

    def _check_genes(self, fitted: Collection[str]) -> None:
        """Of the data sets that are about to be fitted."""
        for analysis in self.project.analyses.values():
            if analysis.dataset.name in fitted and analysis.draws_genes and analysis.source is None:
                from demarcate.config.checks.genes import check_genes

                try:
                    with warnings.catch_warnings(action="ignore"):  # The steps raise them again.
                        check_genes(analysis)
                except InputError as error:
                    sys.exit(str(error))

    def left_behind(self) -> str:
        folders = ", ".join(map(str, self.results.left_behind()))
        return folders and f"No longer in the config: {folders}. `demarcate clean` removes these results."

    def concerns(self) -> str:
        titles: dict[str, list[str]] = {}
        for title, analysis in self.project.analyses.items():
            steps = (read_record(analysis.folder / "provenance.json") or {"steps": []})["steps"]
            for text in dict.fromkeys(text for step in steps for text in step["concerns"]):
                titles.setdefault(text, []).append(title)
        lines = [f"- {text} ({', '.join(where)})" for text, where in titles.items()]
        if len(lines) > _MOST_CONCERNS:
            lines[_MOST_CONCERNS:] = [f"- The reports list {len(lines) - _MOST_CONCERNS:,} more."]
        return "\n".join(["Concerns:", *lines]) if lines else ""

    def succeeded(self) -> str:
        cancel_scheduler_timers()
        pages = filter(Path.exists, (RESULTS / "index.html", RESULTS / "benchmark/index.html"))
        return "\n".join(filter(None, [self.concerns(), *(f"Done. Open {page}" for page in pages)]))

    def failed(self) -> str:
        """Also renews the index, which must not go on showing what was withdrawn."""
        from demarcate.report.pages import write_index_page

        if (index := RESULTS / "index.html").exists():
            try:
                write_index_page(index)
            except OSError:
                index.unlink()
        logs = (log for log in Path("logs").rglob("*.log") if log.stat().st_mtime >= self._started)
        return "\n".join(filter(None, [self.concerns(), failures(logs)]))
