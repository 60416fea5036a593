rule dataset_page:
    """One self-contained page with all of a data set's analyses."""
    input:
        jobs.page_inputs,
    output:
        report(
            "results/{dataset}/report.html", caption="../resources/report-caption.rst", category="Data sets"
        ),
        "results/{dataset}/overview.json",
    log:
        "logs/{dataset}/report.html.log",
    conda:
        "../envs/omics.yaml"
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: 1500 * attempt,
        runtime=lambda wildcards, attempt: 10 * attempt,
    params:
        order=jobs.page_order,
    script:
        "../scripts/dataset_page.py"


rule index_page:
    """The page that links every data set's report."""
    input:
        expand("results/{dataset}/overview.json", dataset=jobs.plan.datasets),
    output:
        "results/index.html",
    log:
        "logs/index.html.log",
    localrule: True
    conda:
        "../envs/omics.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    script:
        "../scripts/index_page.py"
