# Reduce each modality to an embedding.
use rule step as wnn_preprocess with:
    output:
        "work/{dataset}/wnn/preprocess/{key}/provenance.json",
    log:
        "logs/{dataset}/wnn/preprocess/{key}.log",
    conda:
        "../envs/omics.yaml"


# Weigh the modalities and join their neighbours.
use rule step as wnn_embed with:
    output:
        "work/{dataset}/wnn/embed/{key}/provenance.json",
    log:
        "logs/{dataset}/wnn/embed/{key}.log",
    conda:
        "../envs/omics.yaml"


# Cluster the shared-neighbour graph.
use rule step as wnn_cluster with:
    output:
        "work/{dataset}/wnn/cluster/{key}/provenance.json",
    log:
        "logs/{dataset}/wnn/cluster/{key}.log",
    conda:
        "../envs/omics.yaml"


# Score and draw the clusters.
use rule step as wnn_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv", "cells.tsv", "result.h5mu"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("wnn", but="wnn_map"),
    conda:
        "../envs/omics.yaml"


# Score and draw the transferred labels.
use rule step as wnn_map_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv", "cells.tsv"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("wnn", only="wnn_map"),
    conda:
        "../envs/omics.yaml"
