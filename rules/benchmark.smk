include: "benchmark_common.smk"


rule benchmark_data:
    """Fetch and convert what a method's benchmark reads, unless DEMARCATE_DATA names a folder that has it."""
    output:
        # The data lies in the cache, which this job looks at again whenever a section is to be measured.
        temp("work/benchmark/{method}_data.txt"),
    log:
        "logs/benchmark/{method}/data.log",
    localrule: True  # Compute nodes are often offline.
    conda:
        "../envs/torch.yaml"
    params:
        path=SEARCH_PATH,
    shell:
        "PYTHONPATH={params.path:q} python -m benchmarks.data {wildcards.method} 2>&1 >{output} | tee {log} >&2"


rule measure:
    """Run one section of a method's benchmark."""
    input:
        data_if_unmeasured,
    output:
        SECTION,
    log:
        "logs/benchmark/{method}/{section}.log",
    # Those that need both cores start first, and then the longest, so that no core waits at the end.
    priority: lambda wildcards: section_needs("cores", 100)(wildcards) + section_needs("minutes")(wildcards)
    conda:
        "../envs/torch.yaml"
    threads: section_needs("cores")
    resources:
        mem_mb=section_needs("memory_gb", 1000),
        runtime=120,
    params:
        path=SEARCH_PATH,
    shell:
        "PYTHONPATH={params.path:q} python -m benchmarks {wildcards.method} {wildcards.section} > {log}"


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
        path=SEARCH_PATH,
    shell:
        "export PYTHONPATH={params.path:q}; python -m benchmarks.summary results/benchmark > {log}; "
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
