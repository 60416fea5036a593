import csv

from demarcate.config.paths import WORKFLOW_ROOT


def benchmark_rows(table):
    """Pairs of a section's file and a row about it. The tables lie in the checkout, not in the package."""
    path = WORKFLOW_ROOT / "benchmarks" / table
    rows = csv.DictReader(path.read_text("utf-8").splitlines() if path.exists() else [], delimiter="\t")
    return [("results/benchmark/{method}/{section}.tsv".format(**row), row) for row in rows]


SECTIONS = dict(benchmark_rows("sections.tsv"))


def sections_of(method):
    return [path for path, row in SECTIONS.items() if row["method"] == method]


def section_needs(column, scale=1):
    path = "results/benchmark/{0.method}/{0.section}.tsv"
    return lambda wildcards: round(scale * float(SECTIONS[path.format(wildcards)][column]))


rule measure:
    """Run one section of a method's benchmark."""
    output:
        "results/benchmark/{method}/{section}.tsv",
    log:
        "logs/benchmark/{method}/{section}.log",
    # The longest start first, so that no core waits for one of them at the end.
    priority: section_needs("minutes")
    conda:
        "../envs/torch.yaml"
    threads: section_needs("cores")
    resources:
        mem_mb=section_needs("memory_gb", 1000),
        runtime=120,
    params:
        checkout=WORKFLOW_ROOT,
    shell:
        "PYTHONPATH={params.checkout:q} python -m benchmarks {wildcards.method} {wildcards.section} > {log}"


rule benchmark:
    """Gather every section that has been measured into summary.tsv and a page of plots, and check the headline figures."""
    input:
        list(SECTIONS),
    log:
        "logs/benchmark/summary.log",
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        checkout=WORKFLOW_ROOT,
    shell:
        "export PYTHONPATH={params.checkout:q}; python -m benchmarks.summary results/benchmark > {log}; "
        "python -m benchmarks.headline {input} | tee -a {log}"


use rule benchmark as benchmark_quick with:
    input:
        sorted({path for path, row in benchmark_rows("headline.tsv") if row["quick"] == "yes"}),


use rule benchmark as benchmark_stconvm with:
    input:
        sections_of("stconvm"),


use rule benchmark as benchmark_mender with:
    input:
        sections_of("mender"),


use rule benchmark as benchmark_wnn with:
    input:
        sections_of("wnn"),


use rule benchmark as benchmark_atlantic with:
    input:
        sections_of("atlantic"),


use rule benchmark as benchmark_hgsurvnet with:
    input:
        sections_of("hgsurvnet"),


use rule benchmark as benchmark_findings with:
    input:
        sections_of("findings"),
