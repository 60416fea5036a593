# Find each cell's state.
use rule step as mender_preprocess with:
    output:
        "work/{dataset}/mender/preprocess/{key}/provenance.json",
    log:
        "logs/{dataset}/mender/preprocess/{key}.log",
    conda:
        "../envs/omics.yaml"


# Count the cell states in rings around every cell.
use rule step as mender_embed with:
    output:
        "work/{dataset}/mender/embed/{key}/provenance.json",
    log:
        "logs/{dataset}/mender/embed/{key}.log",
    conda:
        "../envs/omics.yaml"


# Partition the contexts into domains.
use rule step as mender_cluster with:
    output:
        "work/{dataset}/mender/cluster/{key}/provenance.json",
    log:
        "logs/{dataset}/mender/cluster/{key}.log",
    conda:
        "../envs/omics.yaml"


# Score and draw the domains.
use rule step as mender_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv", "domains.tsv", "result.h5ad"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("mender", but="mender_map"),
    conda:
        "../envs/omics.yaml"


# Score and draw the transferred domains.
use rule step as mender_map_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv", "cells.tsv"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("mender", only="mender_map"),
    conda:
        "../envs/omics.yaml"
