# Read and balance each chromosome's contacts.
use rule step as atlantic_preprocess with:
    output:
        "work/{dataset}/atlantic/preprocess/{key}/provenance.json",
    log:
        "logs/{dataset}/atlantic/preprocess/{key}.log",
    group:
        "atlantic_sample"
    conda:
        "../envs/hic.yaml"


# Describe each bin by its contacts.
use rule step as atlantic_embed with:
    output:
        "work/{dataset}/atlantic/embed/{key}/provenance.json",
    log:
        "logs/{dataset}/atlantic/embed/{key}.log",
    group:
        "atlantic_sample"
    conda:
        "../envs/hic.yaml"


# Cut the bins into TADs.
use rule step as atlantic_cluster with:
    output:
        "work/{dataset}/atlantic/cluster/{key}/provenance.json",
    log:
        "logs/{dataset}/atlantic/cluster/{key}.log",
    group:
        "atlantic_sample"
    conda:
        "../envs/hic.yaml"


# Score and draw the TADs, and write each sample's BED file.
use rule step as atlantic_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("atlantic"),
    conda:
        "../envs/hic.yaml"
