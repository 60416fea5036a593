WNN_CLUSTERINGS = analyses_of("wnn", "rna_only", "protein_only", "atac_only")
# Compressed counts grow about tenfold in memory, and are held up to three times.
COUNTS_MB = growing(4000, per_gb=40_000)


rule wnn_preprocess:
    """Read the samples, screen their cells and features, and reduce each modality."""
    input:
        files=files_read_by("preprocess"),
    output:
        cells="work/{dataset}/wnn/{sample}/{preprocess}/cells.h5mu",
        embeddings="work/{dataset}/wnn/{sample}/{preprocess}/embeddings.h5",
        overview="work/{dataset}/wnn/{sample}/{preprocess}/overview.h5",
    log:
        "logs/{dataset}/wnn/{sample}/{preprocess}.log",
    conda:
        "../envs/omics.yaml"
    threads: up_to(2)
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(60, per_gb=30),
    params:
        given=given_to("preprocess"),
    script:
        "../scripts/wnn/preprocess.py"


rule wnn_embed:
    """Weigh the modalities, and find each cell's weighted neighbours."""
    input:
        embeddings=keyed(rules.wnn_preprocess.output.embeddings),
    output:
        graph="work/{dataset}/wnn/{sample}/{preprocess}/{embed}/graph.h5",
    log:
        "logs/{dataset}/wnn/{sample}/{preprocess}/{embed}.log",
    conda:
        "../envs/omics.yaml"
    threads: up_to(8)
    resources:
        mem_mb=growing(4000, per_gb=4000),
        runtime=growing(60, per_gb=30),
    params:
        given=given_to("embed"),
    script:
        "../scripts/wnn/embed.py"


rule wnn_cluster:
    """Cluster the graph of shared neighbours."""
    input:
        graph=keyed(rules.wnn_embed.output.graph),
    output:
        clusters="work/{dataset}/wnn/{sample}/{preprocess}/{embed}/{cluster}/clusters.h5",
    log:
        "logs/{dataset}/wnn/{sample}/{preprocess}/{embed}/{cluster}.log",
    conda:
        "../envs/omics.yaml"
    threads: up_to(2)
    resources:
        mem_mb=growing(4000, per_gb=4000),
        runtime=growing(60, per_gb=30),
    params:
        given=given_to("cluster"),
    script:
        "../scripts/wnn/cluster.py"


rule wnn_write:
    """Divide, name and judge the clusters, and write each cell's cluster and weights."""
    input:
        overview=keyed(rules.wnn_preprocess.output.overview),
        graph=keyed(rules.wnn_embed.output.graph),
        clusters=each(rules.wnn_cluster.output.clusters),
        files=files_read_by("write"),
    output:
        table="results/{analysis}/cells.tsv",
        quality="results/{analysis}/quality.tsv",
        alternatives="results/{analysis}/alternatives.tsv",
        loupe=directory("results/{analysis}/loupe"),
        labelled="work/analyses/{analysis}/labelled.h5",
    log:
        "logs/{analysis}/write.log",
    wildcard_constraints:
        analysis=WNN_CLUSTERINGS,
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(3000, per_gb=2000),
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("write"),
    script:
        "../scripts/wnn/write.py"


rule wnn_analyse:
    """Find the clusters' markers, and lay the cells out by UMAP."""
    input:
        cells=keyed(rules.wnn_preprocess.output.cells),
        overview=keyed(rules.wnn_preprocess.output.overview),
        graph=keyed(rules.wnn_embed.output.graph),
        labelled=keyed(rules.wnn_write.output.labelled),
        files=files_read_by("analyse"),
    output:
        clusters="results/{analysis}/clusters.tsv",
        modalities="results/{analysis}/modalities.tsv",
        markers="results/{analysis}/markers.tsv",
        markers_versus="results/{analysis}/markers_versus.tsv",
        cell_types="results/{analysis}/cell_types.tsv",
        qc_cells="results/{analysis}/qc_cells.tsv",
        qc_features="results/{analysis}/qc_features.tsv",
        analysed="work/analyses/{analysis}/analysed.h5",
    log:
        "logs/{analysis}/analyse.log",
    wildcard_constraints:
        analysis=WNN_CLUSTERINGS,
    conda:
        "../envs/omics.yaml"
    threads: up_to(2)
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(60, per_gb=30),
    params:
        given=given_to("analyse"),
    script:
        "../scripts/wnn/analyse.py"


rule wnn_reference:
    """Learn to find the cells' states from genes alone, for `wnn_map`."""
    input:
        cells=keyed(rules.wnn_preprocess.output.cells),
        graph=keyed(rules.wnn_embed.output.graph),
        labelled=keyed(rules.wnn_write.output.labelled),
        analysed=keyed(rules.wnn_analyse.output.analysed),
        files=files_read_by("reference"),
    output:
        reference="results/{analysis}/reference.h5",
    log:
        "logs/{analysis}/reference.log",
    wildcard_constraints:
        analysis=WNN_CLUSTERINGS,
    conda:
        "../envs/omics.yaml"
    threads: up_to(2, from_mb=300)
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(60, per_gb=30),
    params:
        given=given_to("reference"),
    script:
        "../scripts/wnn/reference.py"


rule wnn_evaluate:
    """Score the clusters and the graph, and put all results beside the counts."""
    input:
        cells=keyed(rules.wnn_preprocess.output.cells),
        graph=keyed(rules.wnn_embed.output.graph),
        labelled=keyed(rules.wnn_write.output.labelled),
        analysed=keyed(rules.wnn_analyse.output.analysed),
        files=files_read_by("evaluate"),
    output:
        metrics="results/{analysis}/metrics.tsv",
        result="results/{analysis}/result.h5mu",
        evaluation="work/analyses/{analysis}/evaluation.h5",
    log:
        "logs/{analysis}/evaluate.log",
    wildcard_constraints:
        analysis=WNN_CLUSTERINGS,
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("evaluate"),
    script:
        "../scripts/wnn/evaluate.py"


rule wnn_draw:
    """Draw the figures, and word the analysis's part of the report."""
    input:
        overview=keyed(rules.wnn_preprocess.output.overview),
        analysed=keyed(rules.wnn_analyse.output.analysed),
        evaluation=keyed(rules.wnn_evaluate.output.evaluation),
        cells=keyed(rules.wnn_preprocess.output.cells),
        reference=each(rules.wnn_reference.output.reference, where=lambda it: it.settings.saves_reference),
        cohort=COHORT_STUDY,
        files=files_read_by("draw"),
    output:
        figures=directory("results/{analysis}/figures"),
        summary="results/{analysis}/summary.json",
        provenance="results/{analysis}/provenance.json",
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis=WNN_CLUSTERINGS,
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(3000, per_gb=2000),
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("draw"),
    script:
        "../scripts/wnn/draw.py"


rule wnn_map:
    """Give a sample's cells the labels, proteins and UMAP places of a reference."""
    input:
        files=files_read_by("embed"),
    output:
        mapped="work/{dataset}/wnn/{sample}/map-{embed}/mapped.h5ad",
    log:
        "logs/{dataset}/wnn/{sample}/map-{embed}.log",
    conda:
        "../envs/omics.yaml"
    threads: up_to(2)
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(60, per_gb=30),
    params:
        given=given_to("embed"),
    script:
        "../scripts/wnn/map.py"


rule wnn_map_write:
    """Write each cell's label, score and imputed proteins."""
    input:
        mapped=each(rules.wnn_map.output.mapped),
        files=files_read_by("write"),
    output:
        table="results/{analysis}/cells.tsv",
        proteins="results/{analysis}/proteins.tsv",
        loupe=directory("results/{analysis}/loupe"),
    log:
        "logs/{analysis}/write.log",
    wildcard_constraints:
        analysis=analyses_of("wnn_map"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(3000, per_gb=2000),
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("write"),
    script:
        "../scripts/wnn/map_write.py"


rule wnn_map_evaluate:
    """Score the transferred labels and proteins."""
    input:
        mapped=each(rules.wnn_map.output.mapped),
        files=files_read_by("evaluate"),
    output:
        metrics="results/{analysis}/metrics.tsv",
        protein_scores="results/{analysis}/protein_scores.tsv",
        qc_samples="results/{analysis}/qc_samples.tsv",
        result="results/{analysis}/result.h5ad",
        evaluation="work/analyses/{analysis}/evaluation.h5",
    log:
        "logs/{analysis}/evaluate.log",
    wildcard_constraints:
        analysis=analyses_of("wnn_map"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("evaluate"),
    script:
        "../scripts/wnn/map_evaluate.py"


rule wnn_map_draw:
    """Draw the figures, and word the analysis's part of the report."""
    input:
        table=keyed(rules.wnn_map_write.output.table),
        result=keyed(rules.wnn_map_evaluate.output.result),
        evaluation=keyed(rules.wnn_map_evaluate.output.evaluation),
        files=files_read_by("draw"),
    output:
        figures=directory("results/{analysis}/figures"),
        summary="results/{analysis}/summary.json",
        provenance="results/{analysis}/provenance.json",
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis=analyses_of("wnn_map"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(3000, per_gb=2000),
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("draw"),
    script:
        "../scripts/wnn/map_draw.py"


rule external_clusters_write:
    """Name and judge another tool's clusters, and write each cell's cluster."""
    input:
        files=files_read_by("write"),
    output:
        table="results/{analysis}/cells.tsv",
        quality="results/{analysis}/quality.tsv",
        loupe=directory("results/{analysis}/loupe"),
        labelled="work/analyses/{analysis}/labelled.h5",
    log:
        "logs/{analysis}/write.log",
    wildcard_constraints:
        analysis=analyses_of("external_clusters"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("write"),
    script:
        "../scripts/external/clusters_write.py"


rule external_clusters_analyse:
    """Find the clusters' markers, and count their cell types."""
    input:
        labelled=keyed(rules.external_clusters_write.output.labelled),
        files=files_read_by("analyse"),
    output:
        markers="results/{analysis}/markers.tsv",
        markers_versus="results/{analysis}/markers_versus.tsv",
        cell_types="results/{analysis}/cell_types.tsv",
        analysed="work/analyses/{analysis}/analysed.h5",
    log:
        "logs/{analysis}/analyse.log",
    wildcard_constraints:
        analysis=analyses_of("external_clusters"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("analyse"),
    script:
        "../scripts/external/clusters_analyse.py"


rule external_clusters_evaluate:
    """Score another tool's clusters, on the cells that it covers."""
    input:
        labelled=keyed(rules.external_clusters_write.output.labelled),
        files=files_read_by("evaluate"),
    output:
        metrics="results/{analysis}/metrics.tsv",
        evaluation="work/analyses/{analysis}/evaluation.h5",
    log:
        "logs/{analysis}/evaluate.log",
    wildcard_constraints:
        analysis=analyses_of("external_clusters"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=COUNTS_MB,
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("evaluate"),
    script:
        "../scripts/external/clusters_evaluate.py"


rule external_clusters_draw:
    """Draw the figures, and word the analysis's part of the report."""
    input:
        analysed=keyed(rules.external_clusters_analyse.output.analysed),
        evaluation=keyed(rules.external_clusters_evaluate.output.evaluation),
        cohort=COHORT_STUDY,
        files=files_read_by("draw"),
    output:
        figures=directory("results/{analysis}/figures"),
        summary="results/{analysis}/summary.json",
        provenance="results/{analysis}/provenance.json",
    log:
        "logs/{analysis}/draw.log",
    wildcard_constraints:
        analysis=analyses_of("external_clusters"),
    conda:
        "../envs/omics.yaml"
    resources:
        mem_mb=growing(3000, per_gb=2000),
        runtime=growing(15, per_gb=10),
    params:
        given=given_to("draw"),
    script:
        "../scripts/external/clusters_draw.py"
