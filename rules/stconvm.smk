# Reduce the expression and the H&E crops to features.
use rule step as stconvm_preprocess with:
    output:
        "work/{dataset}/stconvm/preprocess/{key}/provenance.json",
    log:
        "logs/{dataset}/stconvm/preprocess/{key}.log",
    conda:
        "../envs/torch.yaml"


# Train the graph autoencoder.
use rule step as stconvm_embed with:
    output:
        "work/{dataset}/stconvm/embed/{key}/provenance.json",
    log:
        "logs/{dataset}/stconvm/embed/{key}.log",
    conda:
        "../envs/torch.yaml"


# Partition the embedding into domains.
use rule step as stconvm_cluster with:
    output:
        "work/{dataset}/stconvm/cluster/{key}/provenance.json",
    log:
        "logs/{dataset}/stconvm/cluster/{key}.log",
    conda:
        "../envs/torch.yaml"


# Score and draw the domains.
use rule step as stconvm_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv", "domains.tsv", "result.h5ad"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("stconvm"),
    conda:
        "../envs/torch.yaml"
