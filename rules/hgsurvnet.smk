rule slides_list:
    """List the slides, unpack an archive, and check ready features."""
    input:
        files=files_read_by("preprocess"),
    output:
        slides="work/{dataset}/hgsurvnet/{sample}/listed-{preprocess}/slides.h5",
        features=directory("work/{dataset}/hgsurvnet/{sample}/listed-{preprocess}/features"),
    log:
        "logs/{dataset}/hgsurvnet/{sample}/listed-{preprocess}.log",
    conda:
        "../envs/torch.yaml"
    resources:
        mem_mb=growing(3000),
        runtime=growing(20, per_gb=1),
    params:
        given=given_to("preprocess"),
    script:
        "../scripts/hgsurvnet/list.py"


rule slides_encode:
    """Find the tissue of the named slides, choose its patches and encode them."""
    input:
        files=files_read_by("embed"),
    output:
        slides="work/{dataset}/hgsurvnet/{sample}/encoded-{embed}/slides.h5",
        features=directory("work/{dataset}/hgsurvnet/{sample}/encoded-{embed}/features"),
    log:
        "logs/{dataset}/hgsurvnet/{sample}/encoded-{embed}.log",
    conda:
        "../envs/torch.yaml"
    threads: 4
    resources:
        mem_mb=growing(6000),
        runtime=growing(60, per_gb=10),
        gpu=gpus,
    params:
        given=given_to("embed"),
    script:
        "../scripts/hgsurvnet/encode.py"


rule slides_encode_listed:
    """Encode a share of the listed slides. A manifest's are downloaded and deleted one by one."""
    input:
        listed=keyed(rules.slides_list.output.slides, "list"),
        files=files_read_by("embed"),
    output:
        slides="work/{dataset}/hgsurvnet/{sample}/shard-{embed}/slides.h5",
        features=directory("work/{dataset}/hgsurvnet/{sample}/shard-{embed}/features"),
    log:
        "logs/{dataset}/hgsurvnet/{sample}/shard-{embed}.log",
    conda:
        "../envs/torch.yaml"
    threads: 4
    resources:
        mem_mb=growing(6000),
        runtime=growing(1440),
        gpu=gpus,
    params:
        given=given_to("embed"),
    script:
        "../scripts/hgsurvnet/encode.py"


# The records of all of an analysis's slides, each with the place of its features.
ALL_SLIDES = together(
    each(rules.slides_list.output.slides, "list"),
    each(rules.slides_encode.output.slides, "images"),
    each(rules.slides_encode_listed.output.slides, "shard"),
)


rule hgsurvnet_fit:
    """Train the model and its baselines on each fold and on all patients, side by side."""
    input:
        slides=ALL_SLIDES,
        files=files_read_by("fit"),
    output:
        risks="work/{dataset}/hgsurvnet/{sample}/fitted-{fit}/risks.h5",
        model="work/{dataset}/hgsurvnet/{sample}/fitted-{fit}/model.safetensors",
    log:
        "logs/{dataset}/hgsurvnet/{sample}/fitted-{fit}.log",
    conda:
        "../envs/torch.yaml"
    threads: 6
    resources:
        mem_mb=growing(8000),
        runtime=growing(240),
        gpu=gpus,
    params:
        given=given_to("fit"),
    script:
        "../scripts/hgsurvnet/fit.py"


rule hgsurvnet_predict:
    """Give new patients their risks from a fitted model."""
    input:
        slides=ALL_SLIDES,
        files=files_read_by("fit"),
    output:
        risks="work/{dataset}/hgsurvnet/{sample}/predicted-{fit}/risks.h5",
    log:
        "logs/{dataset}/hgsurvnet/{sample}/predicted-{fit}.log",
    conda:
        "../envs/torch.yaml"
    threads: up_to(4)
    resources:
        mem_mb=growing(8000),
        runtime=growing(240),
        gpu=gpus,
    params:
        given=given_to("fit"),
    script:
        "../scripts/hgsurvnet/predict.py"


RISKS = {
    "hgsurvnet": rules.hgsurvnet_fit.output.risks,
    "hgsurvnet_predict": rules.hgsurvnet_predict.output.risks,
}


rule hgsurvnet_write:
    """Write the out-of-fold risks and the model."""
    input:
        risks=keyed(RISKS, "cohort"),
        model=keyed(rules.hgsurvnet_fit.output.model, "cohort"),
        slides=ALL_SLIDES,
        files=files_read_by("write"),
    output:
        risk="results/{analysis}/risk.tsv",
        model="results/{analysis}/model.safetensors",
        training="results/{analysis}/training.tsv",
        patients="results/{analysis}/patients.tsv",
        top_patches="results/{analysis}/top_patches.tsv",
        left_out="results/{analysis}/left_out.tsv",
        slides="results/{analysis}/slides.tsv",
    log:
        "logs/{analysis}/write.log",
    wildcard_constraints:
        analysis=analyses_of("hgsurvnet"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        given=given_to("write"),
    script:
        "../scripts/hgsurvnet/write.py"


rule hgsurvnet_write_prediction:
    """Write the new patients' risks."""
    input:
        risks=keyed(RISKS, "cohort"),
        slides=ALL_SLIDES,
        files=files_read_by("write"),
    output:
        risk="results/{analysis}/risk.tsv",
        patients="results/{analysis}/patients.tsv",
        top_patches="results/{analysis}/top_patches.tsv",
        left_out="results/{analysis}/left_out.tsv",
        slides="results/{analysis}/slides.tsv",
    log:
        "logs/{analysis}/write.log",
    wildcard_constraints:
        analysis=analyses_of("hgsurvnet_predict"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        given=given_to("write"),
    script:
        "../scripts/hgsurvnet/write.py"


rule hgsurvnet_evaluate:
    """Score the risks against the outcomes and the baselines."""
    input:
        risks=keyed(RISKS, "cohort"),
        files=files_read_by("evaluate"),
    output:
        metrics="results/{analysis}/metrics.tsv",
        comparison="results/{analysis}/comparison.tsv",
        hazard_ratios="results/{analysis}/hazard_ratios.tsv",
        calibration="results/{analysis}/calibration.tsv",
        evaluation="work/analyses/{analysis}/evaluation.h5",
    log:
        "logs/{analysis}/evaluate.log",
    wildcard_constraints:
        analysis=analyses_of("hgsurvnet", "hgsurvnet_predict"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(4000),
        runtime=growing(30),
    params:
        given=given_to("evaluate"),
    script:
        "../scripts/hgsurvnet/evaluate.py"


rule hgsurvnet_draw:
    """Draw the figures, heat maps and outlines, and word the analysis's part of the report."""
    input:
        risks=keyed(RISKS, "cohort"),
        risk=keyed("results/{analysis}/risk.tsv"),
        evaluation=keyed(rules.hgsurvnet_evaluate.output.evaluation),
        slides=ALL_SLIDES,
        files=files_read_by("draw"),
    output:
        figures=directory("results/{analysis}/figures"),
        overlays=directory("results/{analysis}/overlays"),
        heat_maps=directory("results/{analysis}/heat_maps"),
        qupath=directory("results/{analysis}/qupath"),
        summary="results/{analysis}/summary.json",
        provenance="results/{analysis}/provenance.json",
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis=analyses_of("hgsurvnet", "hgsurvnet_predict"),
    conda:
        "../envs/torch.yaml"
    resources:
        mem_mb=growing(4000),
        runtime=growing(60),
    params:
        given=given_to("draw"),
    script:
        "../scripts/hgsurvnet/draw.py"


rule slide_features_write:
    """Write each slide's features."""
    input:
        slides=ALL_SLIDES,
        files=files_read_by("write"),
    output:
        features=directory("results/{analysis}/features"),
        slides="results/{analysis}/slides.tsv",
        metrics="results/{analysis}/metrics.tsv",
    log:
        "logs/{analysis}/write.log",
    wildcard_constraints:
        analysis=analyses_of("slide_features"),
    conda:
        "../envs/torch.yaml"
    resources:
        mem_mb=growing(3000),
        runtime=growing(60),
    params:
        given=given_to("write"),
    script:
        "../scripts/hgsurvnet/write_features.py"


rule slide_features_draw:
    """Draw what was sampled."""
    input:
        table=keyed(rules.slide_features_write.output.slides),
        slides=ALL_SLIDES,
        files=files_read_by("draw"),
    output:
        figures=directory("results/{analysis}/figures"),
        overlays=directory("results/{analysis}/overlays"),
        summary="results/{analysis}/summary.json",
        provenance="results/{analysis}/provenance.json",
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis=analyses_of("slide_features"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(3000),
        runtime=growing(60),
    params:
        given=given_to("draw"),
    script:
        "../scripts/hgsurvnet/draw_features.py"


rule external_risks_evaluate:
    """Score another tool's risks."""
    input:
        files=files_read_by("evaluate"),
    output:
        risk="results/{analysis}/risk.tsv",
        left_out="results/{analysis}/left_out.tsv",
        metrics="results/{analysis}/metrics.tsv",
        hazard_ratios="results/{analysis}/hazard_ratios.tsv",
        evaluation="work/analyses/{analysis}/evaluation.h5",
    log:
        "logs/{analysis}/evaluate.log",
    wildcard_constraints:
        analysis=analyses_of("external_risks"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        given=given_to("evaluate"),
    script:
        "../scripts/external/evaluate_risks.py"


rule external_risks_draw:
    """Draw the curves of another tool's risks."""
    input:
        evaluation=keyed(rules.external_risks_evaluate.output.evaluation),
        files=files_read_by("draw"),
    output:
        figures=directory("results/{analysis}/figures"),
        summary="results/{analysis}/summary.json",
        provenance="results/{analysis}/provenance.json",
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis=analyses_of("external_risks"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        given=given_to("draw"),
    script:
        "../scripts/external/draw_risks.py"
