TAD_CALLERS = analyses_of("atlantic", "topdom", "insulation", "external_tads")


rule atlantic_preprocess:
    """Read and balance each chromosome's contacts."""
    input:
        files=files_read_by("preprocess"),
    output:
        bands="work/{dataset}/atlantic/{sample}/{preprocess}/bands.h5",
    log:
        "logs/{dataset}/atlantic/{sample}/{preprocess}.log",
    group:
        "contact_map"
    conda:
        "../envs/hic.yaml"
    # Several samples use the cores better, side by side.
    threads: lambda wildcards: up_to(2)(wildcards) if len(analysis_of(wildcards).dataset.samples) == 1 else 1
    resources:
        mem_mb=growing(3000, per_gb=500),
        runtime=growing(15, per_gb=3),
    params:
        given=given_to("preprocess"),
    script:
        "../scripts/atlantic/preprocess.py"


rule atlantic_embed:
    """Describe each bin by its contacts."""
    input:
        bands=keyed(rules.atlantic_preprocess.output.bands),
    output:
        embeddings="work/{dataset}/atlantic/{sample}/{preprocess}/{embed}/embeddings.h5",
    log:
        "logs/{dataset}/atlantic/{sample}/{preprocess}/{embed}.log",
    group:
        "contact_map"
    conda:
        "../envs/hic.yaml"
    threads: lambda wildcards: 4 if analysis_of(wildcards).settings.clustering == "rows" else 1
    resources:
        mem_mb=growing(4000, per_gb=1000),
        runtime=growing(60, per_gb=20),
    params:
        given=given_to("embed"),
    script:
        "../scripts/atlantic/embed.py"


rule atlantic_cluster:
    """Cut the bins into TADs."""
    input:
        bands=keyed(rules.atlantic_preprocess.output.bands),
        embeddings=keyed(rules.atlantic_embed.output.embeddings),
    output:
        calls="work/{dataset}/atlantic/{sample}/{preprocess}/{embed}/{cluster}/calls.h5",
    log:
        "logs/{dataset}/atlantic/{sample}/{preprocess}/{embed}/{cluster}.log",
    group:
        "contact_map"
    conda:
        "../envs/hic.yaml"
    threads: lambda wildcards: 4 if analysis_of(wildcards).settings.clustering == "rows" else 1
    resources:
        mem_mb=growing(4000, per_gb=1000),
        runtime=growing(60, per_gb=20),
    params:
        given=given_to("cluster"),
    script:
        "../scripts/atlantic/cluster.py"


rule topdom:
    """Call TADs by TopDom, as a baseline."""
    input:
        bands=keyed(rules.atlantic_preprocess.output.bands),
    output:
        calls="work/{dataset}/atlantic/{sample}/{preprocess}/topdom-{cluster}/calls.h5",
    log:
        "logs/{dataset}/atlantic/{sample}/{preprocess}/topdom-{cluster}.log",
    group:
        "contact_map"
    conda:
        "../envs/hic.yaml"
    resources:
        mem_mb=growing(3000, per_gb=500),
        runtime=growing(15, per_gb=3),
    params:
        given=given_to("cluster"),
    script:
        "../scripts/atlantic/topdom.py"


rule insulation:
    """Call TADs between the minima of the insulation score, as a baseline."""
    input:
        bands=keyed(rules.atlantic_preprocess.output.bands),
    output:
        calls="work/{dataset}/atlantic/{sample}/{preprocess}/insulation-{cluster}/calls.h5",
    log:
        "logs/{dataset}/atlantic/{sample}/{preprocess}/insulation-{cluster}.log",
    group:
        "contact_map"
    conda:
        "../envs/hic.yaml"
    resources:
        mem_mb=growing(3000, per_gb=500),
        runtime=growing(15, per_gb=3),
    params:
        given=given_to("cluster"),
    script:
        "../scripts/atlantic/insulation.py"


rule external_tads:
    """Lay another tool's TADs on the sample's bins."""
    input:
        bands=keyed(rules.atlantic_preprocess.output.bands),
        files=files_read_by("cluster"),
    output:
        calls="work/{dataset}/atlantic/{sample}/{preprocess}/external-{cluster}/calls.h5",
    log:
        "logs/{dataset}/atlantic/{sample}/{preprocess}/external-{cluster}.log",
    group:
        "contact_map"
    conda:
        "../envs/hic.yaml"
    resources:
        mem_mb=growing(3000, per_gb=500),
        runtime=growing(15, per_gb=3),
    params:
        given=given_to("cluster"),
    script:
        "../scripts/atlantic/external.py"


CALLS = {
    "atlantic": rules.atlantic_cluster.output.calls,
    "topdom": rules.topdom.output.calls,
    "insulation": rules.insulation.output.calls,
    "external_tads": rules.external_tads.output.calls,
}


rule tads_write:
    """Write a sample's TADs, and the tracks for genome browsers and Juicebox."""
    input:
        calls=keyed(CALLS),
        files=files_read_by("write"),
    output:
        tads="results/{analysis}/{sample}.tads.bed",
        sub_tads="results/{analysis}/{sample}.subtads.bed",
        boundaries="results/{analysis}/{sample}.boundaries.tsv",
        tree="results/{analysis}/{sample}.tree.tsv",
        insulation="results/{analysis}/{sample}.insulation.bedgraph",
        strength="results/{analysis}/{sample}.strength.bedgraph",
        juicebox="results/{analysis}/{sample}.juicebox.txt",
    log:
        "logs/{analysis}/write.{sample}.log",
    wildcard_constraints:
        analysis=TAD_CALLERS,
    group:
        "contact_map"
    conda:
        "../envs/hic.yaml"
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        given=given_to("write"),
    script:
        "../scripts/atlantic/write.py"


rule tads_evaluate:
    """Score every sample's TADs, and test which boundaries differ between conditions."""
    input:
        bands=each(rules.atlantic_preprocess.output.bands),
        calls=each(CALLS),
        files=files_read_by("evaluate"),
    output:
        metrics="results/{analysis}/metrics.tsv",
        samples="results/{analysis}/samples.tsv",
        chromosomes="results/{analysis}/chromosomes.tsv",
        peak_profiles="results/{analysis}/peak_profiles.tsv",
        agreement="results/{analysis}/agreement.tsv",
        boundary_changes="results/{analysis}/boundary_changes.tsv",
        strength_changes="results/{analysis}/strength_changes.tsv",
        contact_decay="results/{analysis}/contact_decay.tsv",
        pileups="results/{analysis}/pileups.tsv",
        compartments=directory("results/{analysis}/compartments"),
        evaluation="work/analyses/{analysis}/evaluation.h5",
    log:
        "logs/{analysis}/evaluate.log",
    wildcard_constraints:
        analysis=TAD_CALLERS,
    conda:
        "../envs/hic.yaml"
    resources:
        mem_mb=growing(3000, per_gb=500),
        runtime=growing(15, per_gb=3),
    params:
        given=given_to("evaluate"),
    script:
        "../scripts/atlantic/evaluate.py"


rule tads_draw:
    """Draw the figures, and word the analysis's part of the report."""
    input:
        bands=each(rules.atlantic_preprocess.output.bands),
        calls=each(CALLS),
        tads=each(rules.tads_write.output.tads),
        evaluation=keyed(rules.tads_evaluate.output.evaluation),
        files=files_read_by("draw"),
    output:
        figures=directory("results/{analysis}/figures"),
        summary="results/{analysis}/summary.json",
        provenance="results/{analysis}/provenance.json",
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis=TAD_CALLERS,
    conda:
        "../envs/hic.yaml"
    resources:
        mem_mb=growing(3000),
        runtime=growing(15),
    params:
        given=given_to("draw"),
    script:
        "../scripts/atlantic/draw.py"
