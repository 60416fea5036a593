GROUPS = {
    **dict.fromkeys(
        ("stconvm", "leiden", "mender", "external_domains"), "work/analyses/{analysis}/found.h5ad"
    ),
    **dict.fromkeys(
        ("wnn", "rna_only", "protein_only", "atac_only", "external_clusters"),
        "work/analyses/{analysis}/labelled.h5",
    ),
}


rule cohort:
    """Compare the patients' domains or clusters between conditions, and with their survival."""
    input:
        groups=keyed(GROUPS),
        files=files_read_by("cohort"),
    output:
        proportions="results/{analysis}/proportions.tsv",
        cohort_tests="results/{analysis}/cohort_tests.tsv",
        cohort_scores="results/{analysis}/cohort_scores.tsv",
        cohort_predictions="results/{analysis}/cohort_predictions.tsv",
        differential="results/{analysis}/differential.tsv",
        pseudobulk="results/{analysis}/pseudobulk.h5ad",
        pseudobulk_counts="results/{analysis}/pseudobulk_counts.tsv",
        pseudobulk_design="results/{analysis}/pseudobulk_design.tsv",
        hazards="results/{analysis}/hazards.tsv",
        concordance="results/{analysis}/concordance.tsv",
        study="work/analyses/{analysis}/study.h5",
    log:
        "logs/{analysis}/cohort.log",
    wildcard_constraints:
        analysis=analyses_of(*GROUPS),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(4000, per_gb=60_000),
        runtime=growing(20, per_gb=60),
    params:
        given=given_to("cohort"),
    script:
        "../scripts/cohort/study.py"


# An input of the draw steps, which is empty without patients.
COHORT_STUDY = each(rules.cohort.output.study, where=this_run.has_cohort)
