# Score another tool's result.
use rule step as external_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("external"),
    conda:
        "../envs/omics.yaml"
