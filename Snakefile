include: "rules/common.smk"
include: "rules/step.smk"
include: "rules/fetch.smk"
include: "rules/stconvm.smk"
include: "rules/mender.smk"
include: "rules/wnn.smk"
include: "rules/atlantic.smk"
include: "rules/hgsurvnet.smk"
include: "rules/external.smk"
include: "rules/report.smk"
include: "rules/benchmark.smk"


rule all:
    default_target: True
    input:
        "results/index.html",
        jobs.targets(),
