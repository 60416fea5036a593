# List the slides, and check ready features.
use rule step as hgsurvnet_preprocess with:
    output:
        "work/{dataset}/hgsurvnet/preprocess/{key}/provenance.json",
    log:
        "logs/{dataset}/hgsurvnet/preprocess/{key}.log",
    conda:
        "../envs/torch.yaml"


# Find the tissue, choose its patches and encode them.
use rule step as hgsurvnet_embed with:
    output:
        "work/{dataset}/hgsurvnet/embed/{key}/provenance.json",
    log:
        "logs/{dataset}/hgsurvnet/embed/{key}.log",
    conda:
        "../envs/torch.yaml"


# Train on each fold, then on all patients.
use rule step as hgsurvnet_fit with:
    output:
        "work/{dataset}/hgsurvnet/fit/{key}/provenance.json",
    log:
        "logs/{dataset}/hgsurvnet/fit/{key}.log",
    conda:
        "../envs/torch.yaml"


# Score and draw the risks.
use rule step as hgsurvnet_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv", "risk.tsv"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("hgsurvnet", but="slide_features"),
    conda:
        "../envs/torch.yaml"


# Publish each slide's features.
use rule step as slide_features_evaluate with:
    output:
        multiext("results/{result}/", "provenance.json", "metrics.tsv"),
    log:
        "logs/{result}.log",
    wildcard_constraints:
        result=jobs.results("hgsurvnet", only="slide_features"),
    conda:
        "../envs/torch.yaml"
