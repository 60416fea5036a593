import math
import re
import sys
from pathlib import Path

from snakemake.utils import min_version

from demarcate.config.analysis import path_name
from demarcate.config.digests import KEY_PATTERN
from demarcate.config.load import load_project
from demarcate.errors import InputError
from demarcate.workflow.console import show_steps
from demarcate.workflow.run import OUTDATED, Run

min_version("9.20")

# Snakemake's own reading of a config turns names such as 001 into numbers, so we read the files again.
if workflow.modifier.parent_modifier is not None:  # used as a module
    overrides = dict(config)
    config_files = [Path(overrides.pop("configfile")).absolute()] if "configfile" in overrides else []
else:
    overrides = dict(workflow.config_settings.config)
    config_files = workflow.config_settings.configfiles
    if workflow.is_main_process and not (workflow.output_settings.verbose or workflow.output_settings.dryrun):
        show_steps()

try:
    project = load_project(config_files, overrides)
    this_run = Run(project, is_main=workflow.is_main_process, dry_run=workflow.output_settings.dryrun)
except InputError as error:
    sys.exit(str(error))
if workflow.is_main_process and (notice := this_run.left_behind()):
    print(notice, file=sys.stderr)


# In work/, the wildcard named after a step is its key: a hash of the samples, files, settings and code so far.
wildcard_constraints:
    dataset="[^/]+",
    sample="[^/]+",
    source=KEY_PATTERN,
    preprocess=KEY_PATTERN,
    embed=KEY_PATTERN,
    cluster=KEY_PATTERN,
    fit=KEY_PATTERN,


onstart:
    this_run.begin(workflow.dag.needrun_jobs(), on_cluster=workflow.non_local_exec)


onsuccess:
    print(this_run.succeeded(), file=sys.stderr)


onerror:
    print(this_run.failed(), file=sys.stderr)


def analyses_of(*kinds):
    """A pattern for the `<dataset>/<analysis>` of these methods, since many write files of one name."""
    titles = [title for title, analysis in project.analyses.items() if analysis.kind in kinds]
    return "|".join(map(re.escape, titles)) or "(?!)"


def analysis_of(wildcards):
    return this_run.find(wildcards)[0]


def timeless(paths, wildcards):
    """While a data set's results are all current, the times of its files, which copying changes, have no say."""
    dataset = wildcards.get("dataset") or wildcards.analysis.partition("/")[0]
    is_settled = this_run.results.are_all_current(dataset) and not workflow.dag_settings.forcerun
    return [ancient(path) for path in paths] if is_settled else paths


def each(output, role="", where=lambda analysis: True):
    """An earlier rule's output for all of the analysis's samples. A dict gives an output for each method."""

    def paths(wildcards):
        if not where(analysis_of(wildcards)):
            return []
        pattern = output[analysis_of(wildcards).kind] if isinstance(output, dict) else output
        return timeless(this_run.paths(str(pattern), wildcards, role), wildcards)

    return paths


def keyed(output, role=""):
    """An earlier rule's output for the job's own samples and settings."""
    paths = each(output, role)
    return lambda wildcards: paths(wildcards)[0]


def together(*inputs):
    """Several input functions as one, since a named input cannot be a list of them."""
    return lambda wildcards: [path for paths in inputs for path in paths(wildcards)]


def files_read_by(step):
    """The user's files and other analyses' results. In results/, also the cause of a rerun."""

    def files(wildcards):
        given = this_run.given(wildcards, step)
        # Snakemake would misread a path with {braces}. The key follows such a file all the same.
        own = [ancient(path) for path in given.values.get("inputs", ()) if path == path_name(path)]
        paths = [*own, *timeless(list(map(str, given.made)), wildcards)]
        if record := this_run.record_of(wildcards, step):
            is_current = this_run.results.is_current(record, given.key)
            paths.append(ancient(str(OUTDATED)) if is_current else str(OUTDATED))
        return paths

    return files


def given_to(step):
    """The settings up to `step`, the samples and the seed. Only `evaluate` and `draw` get the labels."""

    def values(wildcards):
        given, record = this_run.given(wildcards, step), this_run.record_of(wildcards, step)
        place = {"record": str(record), "config": str(project.files[0])} if record else {}
        return given.values | {"key": given.key} | place

    return values


def source_of(wildcards):
    """What the rule that provides a data set's files is given."""
    source = project.analyses_of(wildcards.dataset)[0].source
    options = {"simulator": source.simulator, "downloads": source.downloads, "folder": str(source.folder)}
    return {"step": "simulate" if source.simulator else "fetch", "key": wildcards.source, "options": options}


def input_gb(wildcards):
    return sum(path.stat().st_size for path in this_run.given(wildcards).read) / 1e9


def up_to(threads, from_mb=10):
    """On less input a second thread gains nothing, so its core is left to another job."""

    def count(wildcards):
        is_download = this_run.given(wildcards).values["downloads"]
        return threads if is_download or input_gb(wildcards) > from_mb / 1000 else 1

    return count


def growing(base, per_gb=0):
    """A resource that grows with the GB of input behind the job, and doubles at each retry."""

    def amount(wildcards, attempt):
        return math.ceil((base + (per_gb and per_gb * input_gb(wildcards))) * 2 ** (attempt - 1))

    return amount


def gpus(wildcards):
    """A cluster is asked for a GPU only by `device: cuda`, since many have none."""
    return int(this_run.given(wildcards).values["settings"].get("device") == "cuda")
