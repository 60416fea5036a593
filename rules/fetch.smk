# Download a catalogue data set into the shared cache.
use rule step as fetch with:
    output:
        "work/{dataset}/data/fetch/{key}/provenance.json",
    log:
        "logs/{dataset}/data/fetch/{key}.log",
    conda:
        "../envs/omics.yaml"


# Write a demo data set.
use rule step as simulate with:
    output:
        "work/{dataset}/data/simulate/{key}/provenance.json",
    log:
        "logs/{dataset}/data/simulate/{key}.log",
    conda:
        "../envs/omics.yaml"


# Compute nodes are often offline.
localrules:
    fetch,
