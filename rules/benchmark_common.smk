import csv
from pathlib import Path

from demarcate.config.paths import WORKFLOW_ROOT

SEARCH_PATH = f"{WORKFLOW_ROOT}:{WORKFLOW_ROOT}/src"
SECTION = "results/benchmark/{method}/{section}.tsv"


def benchmark_rows(table):
    """Pairs of a section's file and a row about it. The tables lie in the checkout, not in the package."""
    path = WORKFLOW_ROOT / "benchmarks" / table
    rows = csv.DictReader(path.read_text("utf-8").splitlines() if path.exists() else [], delimiter="\t")
    return [(SECTION.format(**row), row) for row in rows]


SECTIONS = dict(benchmark_rows("sections.tsv"))


def sections_of(method):
    return [path for path, row in SECTIONS.items() if row["method"] == method]


def section_needs(column, scale=1):
    return lambda wildcards: round(scale * float(SECTIONS[SECTION.format(**wildcards)][column]))


def data_if_unmeasured(wildcards):
    """Providing the data for one section must not make the finished ones run again."""
    is_finished = Path(SECTION.format(**wildcards)).exists()
    return [] if is_finished else rules.benchmark_data.output
