# Written by `python -m demarcate.config.reference`.
from collections.abc import Sequence
from typing import Any, Literal

from demarcate import pl as pl
from demarcate.analysis.risk_evaluation import evaluate_risks as evaluate_risks
from demarcate.api.atlantic import ComparedTads, Domains, File, Mapping
from demarcate.api.findings import borders as borders
from demarcate.api.findings import compare as compare
from demarcate.api.findings import markers as markers
from demarcate.api.findings import spatial_genes as spatial_genes
from demarcate.api.findings import survival as survival
from demarcate.api.groups import AnnData, MuData
from demarcate.api.groups import quality as quality
from demarcate.api.hgsurvnet import Slides, SurvivalResult, Table
from demarcate.api.hgsurvnet import hgsurvnet_explain as hgsurvnet_explain
from demarcate.api.hgsurvnet import hgsurvnet_predict as hgsurvnet_predict
from demarcate.api.slide_features import Bag, Iterable, Path
from demarcate.api.wnn import Reference
from demarcate.errors import InputError as InputError
from demarcate.io.any_format import read as read

__version__: str

def stconvm(
    adata: AnnData,
    *,
    layer: str | None = None,
    library_key: str | None = None,
    batch_key: str | None = None,
    spatial_key: str | None = None,
    seed: int = 0,
    key_added: str = "stconvm",
    copy: bool = False,
    names: Any = {},
    genes: str | Sequence[str] = (),
    min_counts: int = 0,
    max_mito: float = 1.0,
    joint: bool = True,
    batch_correction: Literal["auto", "always", "never"] = "auto",
    n_domains: int | Sequence[int] | None = None,
    use_image: bool = True,
    names_for: str | None = None,
    min_genes: int = 0,
    subcluster: Any = {},
    alternatives: float | Sequence[float] = (),
    features: str | None = None,
    features_shared: bool = False,
    resolution: float | Sequence[float] | None = None,
    n_genes: int = 2000,
    gene_choice: Literal["patterned", "variable"] = "patterned",
    remove_depth: bool = True,
    n_pcs: int = 200,
    unit_length: bool | None = None,
    preset: Literal["default", "paper"] = "default",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    encoder: str = "timm/resnet18.a1_in1k",
    resnet_stages: int = 2,
    crop_size: float = 1.0,
    crop_pixels: int = 48,
    image_views: int = 2,
    n_image_pcs: int = 30,
    image_separation: float | None = 6.0,
    morphology: bool = True,
    n_neighbours: int = 6,
    radius: float = 2.2,
    network: bool = True,
    n_inputs: int = 30,
    attention: bool = True,
    variational: bool = True,
    decoder: Literal["graph", "linear"] = "graph",
    mask_rate: float = 0.5,
    dropout: float = 0.0,
    epochs: int = 40,
    dec_epochs: int = 10,
    dec_centres: int = 10,
    dec_optimizer: Literal["adam", "sgd"] = "adam",
    batch_spots: int = 6000,
    learning_rate: float = 0.02,
    anneal: bool = True,
    weight_decay: float = 0.0,
    reconstruction_weight: float = 15.0,
    cosine_weight: float = 1.0,
    graph_weight: float = 0.1,
    kl_weight: float = 0.01,
    contrast_weight: float = 0.84,
    dec_weight: float = 1.0,
    embedding: Literal["guided", "latent"] = "guided",
    n_averaged: int | None = None,
    clustering: Literal["consensus", "mixture"] = "consensus",
    votes: int | None = None,
    denoise: bool = True,
) -> AnnData | None:
    """Find tissue domains from expression, position and histology.

    `adata` holds counts or normalised values in `X` and positions in `obsm["spatial"]`, as `demarcate.read`
    and scanpy's Visium reader give them.

    `layer` names the counts, `library_key` and `batch_key` the columns of slices and batches, and
    `spatial_key` the positions; each is found if it is not given. Spots off the tissue get no domain. With
    `copy`, a copy gains the results and is returned.

    Writes, with `key_added` in place of "stconvm", and in place of all that an earlier call wrote:

    - `obs["stconvm"]`, the domains, from "1" for the largest, and `obs["stconvm_confidence"]`;
    - `obs["stconvm_at_<value>"]`, the domains at each further value of a list of `n_domains` or `resolution`;
    - `obs["qc_counts"]` and the other measures of quality, and what `annotate` writes;
    - `obsm["X_stconvm"]`, the embedding;
    - `uns["stconvm"]`: the settings, the test of spatial `structure`, and `evidence` if the number of domains
      was chosen from the data;
    - `layers["denoised"]` for the genes marked in `var["denoised"]`, unless `denoise=False` or `features`.

    Parameters:
        names: Names for the numbered groups, such as `{1: Erythroid, 2: Vessel}`. Groups that get the
            same name are merged.
        genes: Genes to map, also after denoising, and to show in a dot plot.
        min_counts: Leave out spots or cells with fewer counts than this.
        max_mito: Leave out spots or cells whose share of counts from `MT-` genes is above this, such as
            0.2.
        joint: Find one set of domains for all slices. With false, each slice is clustered alone.
        batch_correction: Remove differences between batches (by default the slices). `auto` does so
            only where like tissue differs between them, and `always` mixes them all by Harmony.
        n_domains: The number of domains, which is otherwise chosen from the data. In a list, the first
            number gives the result and the others are shown beside it.
        use_image: Use the H&E image, if every slice has one.

    Advanced parameters:
        names_for: The code of the clustering that `names` and `subcluster` are meant for.
        min_genes: Leave out spots or cells with fewer detected genes than this.
        subcluster: Groups to divide: `{9: 3}` turns 9 into 9a, 9b and 9c, which `names` may name.
        alternatives: The further values of a list given as `n_domains` or `resolution`.
        features: `X` or an obsm key that holds ready features, used in place of the counts.
        features_shared: State that the ready features mean the same in every slice, so that a joint run
            may use them.
        resolution: A resolution to use in place of `n_domains`. A higher value gives more domains. It
            may be a list.
        n_genes: The number of genes to use.
        gene_choice: Take the genes with the strongest spatial pattern, or the most variable.
        remove_depth: Subtract the components that a spot's number of counts alone would give it.
        n_pcs: The number of principal components of the expression.
        unit_length: Scale each spot's components to length 1, which evens out noisy spots. By default,
            only ready `features` are scaled.
        preset: `paper` sets the published choices.
        device: Where the networks run; `auto` takes a GPU if there is one.
        encoder: The pretrained image model.
        resnet_stages: How many of a ResNet's four stages to run.
        crop_size: The side of a spot's crop, in spot spacings.
        crop_pixels: Crops with a side of more pixels than this are reduced to it.
        image_views: The number of rotated and sharpened views that are averaged for each crop. With 1,
            the crop is used as it is.
        n_image_pcs: The number of principal components of the image features.
        image_separation: Regions whose morphology differs by this many standard deviations form domains
            by the image alone. With null, none does.
        morphology: Weigh neighbours by the similarity of their crops.
        n_neighbours: The number of neighbours in the nearest-neighbour graph. With 0, that graph is
            left out.
        radius: The radius of the second graph, in spot spacings. With 0, that graph is left out.
        network: Train the network. With false, averages over neighbours take its place.
        n_inputs: The number of leading components that the network is given.
        attention: Fuse the two graphs by attention. With false, their mean is taken.
        variational: Sample the graph encoders' output in training.
        decoder: The decoder that is used in training.
        mask_rate: The share of spots hidden in each epoch.
        dropout: The rate of dropout in the dense encoder.
        epochs: The number of training steps before deep embedded clustering (DEC).
        dec_epochs: The number of training steps with DEC. With 0, DEC is left out.
        dec_centres: The number of DEC's centres.
        dec_optimizer: DEC's optimiser; `sgd` has momentum 0.9.
        batch_spots: The most spots in a training step. Of larger inputs, a step sees random tiles.
        learning_rate: The optimiser's learning rate.
        anneal: Lower the learning rate to 0 over the second half of training.
        weight_decay: The optimiser's L2 penalty.
        reconstruction_weight: The weight of the mean squared reconstruction error in the loss.
        cosine_weight: The weight of the hidden spots' cubed cosine error in the loss.
        graph_weight: The weight of the loss for telling the graphs' edges from other pairs.
        kl_weight: The weight of the divergence from N(0, I), per dimension, in the loss.
        contrast_weight: The weight of the contrastive (NT-Xent) loss between spots and their crops.
        dec_weight: The weight of DEC's loss.
        embedding: What is clustered. `guided` is four views of the expression, smoothed with the help
            of the network, and `latent` is the network's latent vector.
        n_averaged: The number of nearest spots that `guided` averages over. By default, it takes as
            many as resemble a spot, up to 36.
        clustering: Cluster by the consensus of merged mixtures, or by the one most likely mixture, as
            mclust does.
        votes: The number of rounds in which doubtful spots take their neighbours' domain. By default
            there are 2, or none under 1,000 spots.
        denoise: Store denoised expression as a layer of result.h5ad.
    """

def mender(
    adata: AnnData,
    *,
    layer: str | None = None,
    library_key: str | None = None,
    batch_key: str | None = None,
    spatial_key: str | None = None,
    seed: int = 0,
    key_added: str = "mender",
    copy: bool = False,
    save_reference: str | Path | None = None,
    annotation: str | None = None,
    names: Any = {},
    min_counts: int = 0,
    max_mito: float = 1.0,
    joint: bool = True,
    batch_correction: Literal["auto", "always", "never"] = "auto",
    n_domains: int | Sequence[int] | None = None,
    states: str | None = None,
    radius: float | None = None,
    names_for: str | None = None,
    min_genes: int = 0,
    subcluster: Any = {},
    alternatives: float | Sequence[float] = (),
    features: str | None = None,
    features_shared: bool = False,
    resolution: float | Sequence[float] | None = None,
    preset: Literal["default", "paper"] = "default",
    n_genes: int = 4000,
    n_pcs: int = 50,
    n_neighbours: int = 15,
    state_resolutions: float | Sequence[float] = (1, 2, 3, 4, 6),
    state_metric: Literal["cosine", "euclidean"] = "cosine",
    linear_states: bool = True,
    shallow: float = 0.25,
    n_rings: int | None = None,
    context: Literal["kernels", "rings"] = "kernels",
    context_pcs: int = 20,
    clustering: Literal["mixture", "leiden"] = "mixture",
    refine: bool = True,
    nested: int | Sequence[int] = (),
) -> AnnData | None:
    """Find tissue domains from the cell states around each cell (Yuan 2024).

    `adata` has positions in `obsm["spatial"]`, perhaps `obs["slice"]`, and counts in `X` or cell types in the
    column named by `states`.

    `layer` names the counts, `library_key` and `batch_key` the columns of slices and batches, and
    `spatial_key` the positions; each is found if it is not given. Spots off the tissue get no domain. With
    `copy`, a copy gains the results and is returned.

    `save_reference` is a file to write for `mender_map`. It transfers the column `annotation`, or
    without one the domains found.

    Writes, with `key_added` in place of "mender", and in place of all that an earlier call wrote:

    - `obs["mender"]` and `obs["mender_confidence"]`: the domain, from "1" for the largest, and its support;
    - `obs["mender_<k>"]`, the domains merged into k;
    - `obs["mender_at_<value>"]`, the domains at each further value of a list of `n_domains` or `resolution`;
    - `obs["mender_state"]`, the first set of cell states, and `obsm["mender_states"]`, the numbers of all;
    - `obs["qc_counts"]` and the other measures of quality, and what `annotate` writes;
    - `obsm["X_mender"]`, the components of the context;
    - `uns["mender"]`: the tables `rings`, `composition`, `tree` and `structure`, and `evidence` if the number
      of domains was chosen.

    Parameters:
        names: Names for the numbered groups, such as `{1: Erythroid, 2: Vessel}`. Groups that get the
            same name are merged.
        min_counts: Leave out spots or cells with fewer counts than this.
        max_mito: Leave out spots or cells whose share of counts from `MT-` genes is above this, such as
            0.2.
        joint: Find one set of domains for all slices. With false, each slice is clustered alone.
        batch_correction: Remove differences between batches (by default the slices). `auto` does so
            only where like tissue differs between them, and `always` mixes them all by Harmony.
        n_domains: The number of domains, which is otherwise chosen from the data. In a list, the first
            number gives the result and the others are shown beside it.
        states: A column of cell types, used in place of states found from expression.
        radius: The width of a ring in µm. By default, it is the median distance to the nearest cell.

    Advanced parameters:
        names_for: The code of the clustering that `names` and `subcluster` are meant for.
        min_genes: Leave out spots or cells with fewer detected genes than this.
        subcluster: Groups to divide: `{9: 3}` turns 9 into 9a, 9b and 9c, which `names` may name.
        alternatives: The further values of a list given as `n_domains` or `resolution`.
        features: `X` or an obsm key that holds ready features, used in place of the counts.
        features_shared: State that the ready features mean the same in every slice, so that a joint run
            may use them.
        resolution: A resolution to use in place of `n_domains`. A higher value gives more domains. It
            may be a list.
        preset: `paper` sets the published choices.
        n_genes: The number of most variable genes to use.
        n_pcs: The number of principal components of the expression.
        n_neighbours: The number of each cell's neighbours in the graph that gives the cell states,
            counting the cell itself.
        state_resolutions: The resolutions of Leiden. Each gives a set of cell states, and all sets are
            counted in the rings.
        state_metric: The distance between cells' components.
        linear_states: Give each cell the state that a linear discriminant of Leiden's states predicts.
        shallow: Cells with under this share of their slice's median count, or under 5 counts, are left
            out of the rings. With 0, none is left out.
        n_rings: The number of rings. The default is 12, but 6 in 3D and for `context: rings`, and 3 on
            grids of spots.
        context: `kernels` pools the rings under three Gaussians; `rings` keeps each apart.
        context_pcs: The number of principal components of the context. Use more than `n_domains`.
        clustering: How the contexts are clustered. For `mixture`, a `resolution` sets only the number
            of domains.
        refine: Move the borders to where the cells' own states change.
        nested: Smaller numbers of domains to merge the result into. By default, these are a half, a
            quarter and so on.
    """

def mender_map(
    adata: AnnData,
    reference: str | Path,
    *,
    layer: str | None = None,
    library_key: str | None = None,
    batch_key: str | None = None,
    spatial_key: str | None = None,
    seed: int = 0,
    key_added: str = "mender",
    copy: bool = False,
    min_counts: int = 0,
    max_mito: float = 1.0,
    min_genes: int = 0,
    states: str | None = None,
    align: bool = True,
) -> AnnData | None:
    """Label the cells of `adata` from a reference that `mender` or the workflow saved.

    `layer`, `library_key`, `batch_key`, `spatial_key` and `copy` are as in `mender`.

    Writes `obs["mender_label"]`, and how well it fits, 0 to 1, as `obs["mender_score"]`, with `key_added`
    in place of "mender".

    Parameters:
        min_counts: Leave out spots or cells with fewer counts than this.
        max_mito: Leave out spots or cells whose share of counts from `MT-` genes is above this, such as
            0.2.

    Advanced parameters:
        min_genes: Leave out spots or cells with fewer detected genes than this.
        states: The column of cell types, if the reference was given some under another name.
        align: Remove each slice's batch effect against the reference.
    """

def wnn(
    data: MuData | AnnData,
    *,
    layer: str | None = None,
    batch_key: str | None = None,
    umap: bool = True,
    key_added: str | None = None,
    copy: bool = False,
    seed: int = 0,
    names: Any = {},
    min_counts: int = 0,
    max_mito: float = 1.0,
    preset: Literal["default", "paper"] = "default",
    modalities: str | Sequence[str] = (),
    batch_correction: Literal["auto", "always", "never"] = "auto",
    resolution: float | Sequence[float] | None = 0.8,
    names_for: str | None = None,
    min_genes: int = 0,
    subcluster: Any = {},
    alternatives: float | Sequence[float] = (),
    features: str | None = None,
    drop_controls: bool = True,
    weigh_antibodies: bool = True,
    exclude_features: str | Sequence[str] = (),
    mark_bad_cells: bool = True,
    min_cells: int = 1,
    n_genes: int = 2000,
    rna_dims: int = 30,
    protein_dims: int = 18,
    atac_dims: int = 30,
    n_neighbours: int = 20,
    n_candidates: int = 200,
    weighting: Literal["guarded", "seurat"] = "guarded",
    min_cluster_size: int = 10,
) -> MuData | AnnData | None:
    """Cluster cells by weighted nearest neighbours (Hao et al. 2021).

    `data` holds counts: a MuData, or an AnnData with 10x's `var["feature_types"]`. It gains, or with `copy`
    a copy that is returned gains:

    - `obs["cluster"]` and `obs["weight_<modality>"]`;
    - `obs["cluster_at_<value>"]` for each further value of a list given as `resolution`;
    - `obs["qc_counts"]` and the other measures of quality, `obs["cluster_left_out"]` with the reason if any
      cell is dropped, and what `annotate` writes;
    - `obs["wnn_quality"]` (good, damaged or doublet), `obs["wnn_doublet_score"]` and, of a pooled run,
      `obs["wnn_hashtag"]`;
    - `obsp["connectivities"]`, `obsp["distances"]` and `uns["neighbors"]`, the graph for scanpy and muon;
    - `obsm["wnn_indices"]` and `obsm["wnn_distances"]`: each cell's neighbours as row numbers, nearest first;
    - `obsm["X_wnn"]`, the modalities' embeddings side by side, and, with `umap`, `obsm["X_umap"]`;
    - in each modality of a MuData, `obsm["X_reduced"]`.

    With `key_added="fine"` these are `fine`, `fine_weight_rna`, `fine_connectivities`, `uns["fine"]`,
    `fine_indices`, `X_fine`, `X_fine_umap` and so on. A cell that is dropped stays in `data`, with NaN, and
    -1 for its neighbours.

    `layer` names the counts, which are otherwise found, and `batch_key` the column of batches to correct.

    Parameters:
        names: Names for the numbered groups, such as `{1: Erythroid, 2: Vessel}`. Groups that get the
            same name are merged.
        min_counts: Leave out spots or cells with fewer counts than this.
        max_mito: Leave out spots or cells whose share of counts from `MT-` genes is above this, such as
            0.2.
        preset: `paper` sets Seurat's choices.
        modalities: The modalities to use, by name or as `rna`, `protein` or `atac`. By default, all are
            used.
        batch_correction: `auto` corrects a given `batch`. `always` corrects it, or else the samples.
        resolution: A higher value gives more clusters. In a list, the first value gives the result and
            the others are shown beside it.

    Advanced parameters:
        names_for: The code of the clustering that `names` and `subcluster` are meant for.
        min_genes: Leave out spots or cells with fewer detected genes than this.
        subcluster: Groups to divide: `{9: 3}` turns 9 into 9a, 9b and 9c, which `names` may name.
        alternatives: The further values of a list given as `n_domains` or `resolution`.
        features: `X` or an obsm key of every modality that holds ready features.
        drop_controls: Set aside hashtags, CRISPR guides, isotype controls and blanks, known by name.
        weigh_antibodies: Weigh each antibody by its evidence above counting noise, not all alike.
        exclude_features: Further antibodies, genes or peaks to set aside.
        mark_bad_cells: Mark damaged cells and doublets, and keep them out of the reference.
        min_cells: Set aside features that are detected in fewer cells than this.
        n_genes: The number of variable genes.
        rna_dims: The most principal components of RNA to use.
        protein_dims: The most principal components of protein to use.
        atac_dims: The number of LSI components of ATAC, before those that follow depth are dropped.
        n_neighbours: The number of each cell's neighbours in the joint graph.
        n_candidates: The number of cells that each modality proposes as a cell's neighbours.
        weighting: `guarded` keeps noise and very small panels from taking the weight.
        min_cluster_size: A cluster with fewer cells than this joins its neighbours.
    """

def wnn_reference(
    data: MuData | AnnData,
    *,
    annotation: str | None = None,
    layer: str | None = None,
    batch_key: str | None = None,
    seed: int = 0,
    names: Any = {},
    min_counts: int = 0,
    max_mito: float = 1.0,
    preset: Literal["default", "paper"] = "default",
    modalities: str | Sequence[str] = (),
    batch_correction: Literal["auto", "always", "never"] = "auto",
    resolution: float | Sequence[float] | None = 0.8,
    names_for: str | None = None,
    min_genes: int = 0,
    subcluster: Any = {},
    features: str | None = None,
    drop_controls: bool = True,
    weigh_antibodies: bool = True,
    exclude_features: str | Sequence[str] = (),
    mark_bad_cells: bool = True,
    min_cells: int = 1,
    n_genes: int = 2000,
    rna_dims: int = 30,
    protein_dims: int = 18,
    atac_dims: int = 30,
    n_neighbours: int = 20,
    n_candidates: int = 200,
    weighting: Literal["guarded", "seurat"] = "guarded",
    min_cluster_size: int = 10,
    projection: Literal["regression", "spca"] = "regression",
) -> Reference:
    """Run WNN and return a reference for `wnn_map`, which `.save(path)` writes. `data` is not changed.

    It transfers the labels in `obs[annotation]`, or else the clusters.
    `layer` and `batch_key` are as in `wnn`.

    Parameters:
        names: Names for the numbered groups, such as `{1: Erythroid, 2: Vessel}`. Groups that get the
            same name are merged.
        min_counts: Leave out spots or cells with fewer counts than this.
        max_mito: Leave out spots or cells whose share of counts from `MT-` genes is above this, such as
            0.2.
        preset: `paper` sets Seurat's choices.
        modalities: The modalities to use, by name or as `rna`, `protein` or `atac`. By default, all are
            used.
        batch_correction: `auto` corrects a given `batch`. `always` corrects it, or else the samples.
        resolution: A higher value gives more clusters. In a list, the first value gives the result and
            the others are shown beside it.

    Advanced parameters:
        names_for: The code of the clustering that `names` and `subcluster` are meant for.
        min_genes: Leave out spots or cells with fewer detected genes than this.
        subcluster: Groups to divide: `{9: 3}` turns 9 into 9a, 9b and 9c, which `names` may name.
        features: `X` or an obsm key of every modality that holds ready features.
        drop_controls: Set aside hashtags, CRISPR guides, isotype controls and blanks, known by name.
        weigh_antibodies: Weigh each antibody by its evidence above counting noise, not all alike.
        exclude_features: Further antibodies, genes or peaks to set aside.
        mark_bad_cells: Mark damaged cells and doublets, and keep them out of the reference.
        min_cells: Set aside features that are detected in fewer cells than this.
        n_genes: The number of variable genes.
        rna_dims: The most principal components of RNA to use.
        protein_dims: The most principal components of protein to use.
        atac_dims: The number of LSI components of ATAC, before those that follow depth are dropped.
        n_neighbours: The number of each cell's neighbours in the joint graph.
        n_candidates: The number of cells that each modality proposes as a cell's neighbours.
        weighting: `guarded` keeps noise and very small panels from taking the weight.
        min_cluster_size: A cluster with fewer cells than this joins its neighbours.
        projection: How the reference projects genes: regression on the joint embedding and labels, or
            supervised PCA.
    """

def wnn_map(
    data: MuData | AnnData,
    reference: Reference | str | Path,
    *,
    layer: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    seed: int = 0,
    min_counts: int = 0,
    max_mito: float = 1.0,
    min_genes: int = 0,
    preset: Literal["default", "paper"] = "default",
    n_anchors: int = 50,
    calibrate: bool = True,
    discount_novel: bool = True,
) -> MuData | AnnData | None:
    """Map the RNA counts in `data` onto a reference, or onto the file of one. `layer` is as in `wnn`.

    `data` gains, or with `copy` a copy that is returned gains:

    - `obs["label"]`, and `obs["score"]` from 0 to 1, which is low where the reference has no such cells;
    - `obs["qc_counts"]` and the other measures of quality, and `obs["label_left_out"]` if a filter drops any;
    - `obsm["imputed_proteins"]`, a table of centred log ratios;
    - `obsm["X_reference_umap"]`, the place in the reference's `layout`.

    With `key_added="atlas"` these are `atlas`, `atlas_score`, `atlas_imputed_proteins` and
    `X_atlas_reference_umap`.

    Parameters:
        min_counts: Leave out spots or cells with fewer counts than this.
        max_mito: Leave out spots or cells whose share of counts from `MT-` genes is above this, such as
            0.2.

    Advanced parameters:
        min_genes: Leave out spots or cells with fewer detected genes than this.
        preset: `paper` sets Seurat's choices.
        n_anchors: The number of nearest anchors that vote for each cell's label.
        calibrate: Remove the shift that all of a sample's cells share, and let a classifier vote too.
        discount_novel: Lower the scores of cells whose genes are unlike those of the label's cells.
    """

def annotate(
    data: AnnData | MuData,
    key: str,
    *,
    use_rep: str | None = None,
    seed: int = 0,
    copy: bool = False,
    names: Any = {},
    names_for: str | None = None,
    subcluster: Any = {},
) -> Any:
    """Name, merge and divide the groups in `obs[key]`, without clustering again.

    Each call starts from the numbers, so it replaces the names of the call before. `use_rep` is the key of
    `obsm` to divide by, if the groups were not found by Demarcate. With `copy`, a copy gains the results
    and is returned.

    Writes:

    - `obs[key]`, the labels, and `obs["<key>_number"]`, the numbers as they were found;
    - `obs["<key>_caution"]`, which says why a group is doubtful, if any is;
    - `uns["<key>_colors"]` for scanpy, and `uns["<key>_groups"]` with the tables `quality` and
      `alternatives`, and the `code` that `names_for` takes.

    Parameters:
        names: Names for the numbered groups, such as `{1: Erythroid, 2: Vessel}`. Groups that get the
            same name are merged.

    Advanced parameters:
        names_for: The code of the clustering that `names` and `subcluster` are meant for.
        subcluster: Groups to divide: `{9: 3}` turns 9 into 9a, 9b and 9c, which `names` may name.
    """

def atlantic(
    contacts: Any,
    *,
    chrom: str | None = None,
    peaks: Mapping[str, File] | None = None,
    genome: str | None = None,
    seed: int = 0,
    bin_size: int | None = None,
    chromosomes: str | Sequence[str] = (),
    preset: Literal["default", "paper"] = "default",
    tad_size: int | None = None,
    balance: Literal["kr", "none"] = "kr",
    min_coverage: float = 0.1,
    max_distance: int | None = 3000000,
    min_gap: int | None = None,
    clustering: Literal["band", "rows", "none"] = "band",
    distance: Literal["manhattan", "euclidean", "chebyshev", "cosine"] = "manhattan",
    reach: int | None = None,
    flank: int | None = None,
    min_pts: int = 3,
    xi: float = 0.05,
    refine: bool = True,
    min_strength: float = 0.155,
    min_z: float = 2.5,
    min_size: int | None = None,
) -> Domains:
    """Call TADs by density clustering (Gong et al. 2024), chromosome by chromosome.

    `contacts` is a path, what `demarcate.read` gives for one, a `cooler.Cooler`, or one chromosome's square
    matrix, dense or sparse, which needs `chrom` and `bin_size`. `peaks` names BED files, which make the A
    compartment positive; `genome` is their build and the map's. Nothing is random, so every `seed` gives the
    same result.

    Returns the tables `.tads`, `.sub_tads`, `.tree`, `.boundaries`, `.insulation`, `.strength` and
    `.compartments`. The input is not changed.

    Parameters:
        bin_size: The bin size in bp. By default, it is the file's size nearest to a sixteenth of
            `tad_size`, which is 25 kb in mammals.
        chromosomes: The chromosomes to call. By default, these are all but scaffolds and empty ones.
        preset: `paper` sets the published choices.

    Advanced parameters:
        tad_size: The usual size of a TAD in bp, which the other lengths follow. By default, it is 400
            kb in mammals, and is measured on other maps.
        balance: `kr` balances the map by Knight–Ruiz, unless it is already balanced. `none` takes the
            values as they are.
        min_coverage: Bins with less than this share of the median bin's contacts are left out.
        max_distance: Contacts up to this many bp apart are kept after balancing; null keeps all.
        min_gap: No TAD spans empty bins that could hold an assembly gap of this many bp. By default, it
            follows `tad_size`: 50 kb in mammals.
        clustering: How boundaries are proposed. `band` runs OPTICS among nearby bins, `rows` runs it on
            whole rows, and `none` proposes every edge between bins.
        distance: The distance between whole rows, for `clustering: rows`.
        reach: Contacts up to this many bp apart are compared. By default, it follows `tad_size`: 1,000
            kb in mammals.
        flank: The width in bp, on each side, that a boundary is compared with. By default, it follows
            `tad_size`: 50 kb in mammals.
        min_pts: OPTICS's MinPts, which is also the smallest cluster.
        xi: The relative step in reachability that ends a cluster.
        refine: Move the clusters' ends to the best edge, and test them.
        min_strength: The least strength of a boundary: the observed/expected contacts beside it, less
            those across it.
        min_z: The least strength of a boundary, in standard errors.
        min_size: The smallest TAD, in bp. By default, it follows `tad_size`: 100 kb in mammals.
    """

def compare_tads(
    maps: Mapping[str, Any],
    conditions: Mapping[str, str] | None = None,
    *,
    chrom: str | None = None,
    peaks: Mapping[str, File] | None = None,
    genome: str | None = None,
    bin_size: int | None = None,
    chromosomes: str | Sequence[str] = (),
    preset: Literal["default", "paper"] = "default",
    tad_size: int | None = None,
    balance: Literal["kr", "none"] = "kr",
    min_coverage: float = 0.1,
    max_distance: int | None = 3000000,
    min_gap: int | None = None,
    clustering: Literal["band", "rows", "none"] = "band",
    distance: Literal["manhattan", "euclidean", "chebyshev", "cosine"] = "manhattan",
    reach: int | None = None,
    flank: int | None = None,
    min_pts: int = 3,
    xi: float = 0.05,
    refine: bool = True,
    min_strength: float = 0.155,
    min_z: float = 2.5,
    min_size: int | None = None,
) -> ComparedTads:
    """Call the TADs of several samples, and test which boundaries differ from the first sample's condition.

    `maps` has each sample's contacts by its name, in any form that `demarcate.atlantic` takes, and
    `conditions` each sample's condition. Without it, each sample is a condition of its own.

    Returns the workflow's tables, such as `.boundary_changes`, `.strength_changes`, `.agreement`,
    `.contact_decay` and `.pileups`, and each sample's `.domains`.

    Parameters:
        bin_size: The bin size in bp. By default, it is the file's size nearest to a sixteenth of
            `tad_size`, which is 25 kb in mammals.
        chromosomes: The chromosomes to call. By default, these are all but scaffolds and empty ones.
        preset: `paper` sets the published choices.

    Advanced parameters:
        tad_size: The usual size of a TAD in bp, which the other lengths follow. By default, it is 400
            kb in mammals, and is measured on other maps.
        balance: `kr` balances the map by Knight–Ruiz, unless it is already balanced. `none` takes the
            values as they are.
        min_coverage: Bins with less than this share of the median bin's contacts are left out.
        max_distance: Contacts up to this many bp apart are kept after balancing; null keeps all.
        min_gap: No TAD spans empty bins that could hold an assembly gap of this many bp. By default, it
            follows `tad_size`: 50 kb in mammals.
        clustering: How boundaries are proposed. `band` runs OPTICS among nearby bins, `rows` runs it on
            whole rows, and `none` proposes every edge between bins.
        distance: The distance between whole rows, for `clustering: rows`.
        reach: Contacts up to this many bp apart are compared. By default, it follows `tad_size`: 1,000
            kb in mammals.
        flank: The width in bp, on each side, that a boundary is compared with. By default, it follows
            `tad_size`: 50 kb in mammals.
        min_pts: OPTICS's MinPts, which is also the smallest cluster.
        xi: The relative step in reachability that ends a cluster.
        refine: Move the clusters' ends to the best edge, and test them.
        min_strength: The least strength of a boundary: the observed/expected contacts beside it, less
            those across it.
        min_z: The least strength of a boundary, in standard errors.
        min_size: The smallest TAD, in bp. By default, it follows `tad_size`: 100 kb in mammals.
    """

def slide_features(
    slides: str | Path | Iterable[str | Path],
    *,
    mpp: float | None = None,
    encoder: str = "timm/resnet50.a1_in1k",
    n_patches: int = 2000,
    tcga_slides: Literal["diagnostic", "all"] = "diagnostic",
    resnet_stages: int | None = None,
    sampling: Literal["both", "random", "topological"] = "both",
    patch_size: int | None = None,
    patch_mpp: float = 0.5,
    precision: Literal["auto", "fp32"] = "auto",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    skip_bad_slides: bool = False,
    preset: Literal["default", "paper"] = "default",
) -> list[Bag]:
    """Sample and encode whole-slide images, and return a bag of features for each, in order of name.

    `slides` is a file, a folder, a glob or a list of them; files of ready features are read as they are.
    `mpp` is the µm per pixel of slides that state none.
    Nothing is written: `demarcate.io.slides.bag.write_bag` saves a bag.

    Parameters:
        encoder: A pathology encoder such as `uni` or `virchow2`, a timm or Hugging Face vision model,
            or a folder.
        n_patches: The most patches to take from a slide.

    Advanced parameters:
        tcga_slides: Of TCGA's slides, take the primary tumours' diagnostic ones, or all.
        resnet_stages: How many of a ResNet's four stages to run. The default is 3 for the default
            encoder, and 4 for any other.
        sampling: Take patches at random, along rings inside the tissue's outline, or half each way.
        patch_size: The side of a patch in pixels. The default is 256 for UNI, UNI2-h and Prov-GigaPath,
            and otherwise 224.
        patch_mpp: The µm per pixel of a patch. 0.5 is a magnification of 20×.
        precision: `auto` takes the fastest arithmetic whose features keep a cosine of 0.995 to fp32.
        device: `auto` takes a GPU when there is one.
        skip_bad_slides: Go on without the slides that cannot be used, and list them in the report.
        preset: `paper` uses the whole ResNet-50.
    """

def hgsurvnet(
    slides: Slides,
    clinical: Table,
    *,
    seed: int = 0,
    encoder: str = "timm/resnet50.a1_in1k",
    n_patches: int = 2000,
    covariates: str | Sequence[str] = (),
    folds: int | None = None,
    split: Literal["auto", "patient", "site"] = "auto",
    baselines: Literal["ridge", "attention_mil", "pairwise_graph", "age"]
    | Sequence[Literal["ridge", "attention_mil", "pairwise_graph", "age"]] = (
        "ridge",
        "attention_mil",
        "pairwise_graph",
        "age",
    ),
    tcga_slides: Literal["diagnostic", "all"] = "diagnostic",
    resnet_stages: int | None = None,
    sampling: Literal["both", "random", "topological"] = "both",
    patch_size: int | None = None,
    patch_mpp: float = 0.5,
    precision: Literal["auto", "fp32"] = "auto",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    hypergraph: Literal["both", "phenotype", "topology"] = "both",
    phenotype_neighbours: int = 9,
    topological_neighbours: int = 4,
    part_patches: int = 128,
    layers: int = 3,
    width: int = 32,
    skip_connections: bool = True,
    mask_share: float = 0.05,
    mask_probability: float = 0.3,
    readout: Literal["both", "nodes", "edges"] = "both",
    fusion: Literal["mean", "max", "random", "lp"] = "mean",
    fusion_p: float = 2,
    head: Literal["mlp", "lasso", "elastic_net", "boosted"] = "mlp",
    loss: Literal["cox", "bcr", "mse"] = "cox",
    linear_path: bool = True,
    members: int = 3,
    epochs: int = 30,
    patience: int = 5,
    batch_size: int = 32,
    learning_rate: float = 0.02,
    slow_after: int = 50,
    weight_decay: float = 0.0005,
    horizon_days: int | Sequence[int] = (),
    preset: Literal["default", "paper"] = "default",
) -> SurvivalResult:
    """Cross-validate HGSurvNet (Di et al. 2022) and its baselines, then fit it to all patients.

    `slides` is what `slide_features` returns, or a folder or glob of feature files. `clinical` is a
    DataFrame, a path, or the config's `clinical` block, whose `path` may be a DataFrame. Nothing is written.
    The parameters of encoding are only stored in the model, so that the workflow encodes new slides alike.

    Parameters:
        encoder: A pathology encoder such as `uni` or `virchow2`, a timm or Hugging Face vision model,
            or a folder.
        n_patches: The most patches to take from a slide.
        covariates: Clinical columns, such as `[age, stage]`. Every model gets them, and the report says
            what the images add.
        folds: The number of cross-validation folds. The default is 5 when whole sites are held out, and
            otherwise 10. A `fold` column fixes the folds.
        split: What is never divided between folds. `auto` is the site, if there are enough.
        baselines: The models to compare on the same folds.

    Advanced parameters:
        tcga_slides: Of TCGA's slides, take the primary tumours' diagnostic ones, or all.
        resnet_stages: How many of a ResNet's four stages to run. The default is 3 for the default
            encoder, and 4 for any other.
        sampling: Take patches at random, along rings inside the tissue's outline, or half each way.
        patch_size: The side of a patch in pixels. The default is 256 for UNI, UNI2-h and Prov-GigaPath,
            and otherwise 224.
        patch_mpp: The µm per pixel of a patch. 0.5 is a magnification of 20×.
        precision: `auto` takes the fastest arithmetic whose features keep a cosine of 0.995 to fp32.
        device: `auto` takes a GPU when there is one.
        hypergraph: The kinds of edge. Features without coordinates have phenotype edges only.
        phenotype_neighbours: The number of patches, nearest in feature space, that share an edge with
            each patch.
        topological_neighbours: The number of nearest patches on the same ring that share an edge with
            each patch. Without rings, they are those on the same slide.
        part_patches: A patient's patches are divided into hypergraphs of this size. With 0, they form
            one.
        layers: The number of max-mask layers.
        width: The number of channels in each layer.
        skip_connections: Add each layer's input to its output.
        mask_share: λ: the share of each channel's largest edges that training hides.
        mask_probability: The share of training steps in which a layer hides those edges.
        readout: What is summed to describe a patient.
        fusion: How the sums over nodes and over edges combine.
        fusion_p: The p of `fusion: lp`.
        head: What turns the fused channels into a risk: an MLP or a Cox model.
        loss: The loss that trains the network.
        linear_path: Start from ridge Cox, and weigh the network against it.
        members: The number of networks to average. Each is validated on another part of the training
            patients.
        epochs: The most passes over the training patients.
        patience: Stop after this many epochs without a better validation.
        batch_size: The number of patients in a training step.
        learning_rate: The learning rate of SGD, which has a momentum of 0.9.
        slow_after: The epoch after which the learning rate falls tenfold.
        weight_decay: The L2 penalty on the network's weights.
        horizon_days: The days after which survival probabilities are given. By default, these are 1, 3
            and 5 years.
        preset: `paper` sets the published choices.
    """
