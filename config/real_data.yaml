# Every method on real public data, from the folder that DEMARCATE_DATA names.
#   ./run snakemake --cores 2 --configfile config/real_data.yaml
datasets:
  dlpfc_151673:
    description: Visium of human prefrontal cortex, with the layers that the study's authors drew.
    citation: Maynard et al. (2021) Nature Neuroscience 24:425.
    samples:
      - sample: 151673
        path: ${DEMARCATE_DATA}/visium/dlpfc/151673
        labels: ${DEMARCATE_DATA}/visium/dlpfc/151673/labels.tsv
    analyses:
      stconvm: {n_domains: 7}
      leiden: {n_domains: 7}

  starmap_mpfc:
    description: STARmap of the medial prefrontal cortex of three mice, with the layers of Li and Zhou (2022).
    citation: Wang et al. (2018) Science 361:eaat5691.
    samples:
      - {sample: mpfc, path: "${DEMARCATE_DATA}/cells/starmap_mpfc.h5ad", labels: domain}
    analyses:
      mender: {n_domains: 4}

  pbmc10k_cite:
    description: CITE-seq of blood cells, with the cell types of Wang et al. (2020).
    citation: 10x Genomics, pbmc_10k_protein_v3.
    samples:
      - sample: pbmc10k
        path: ${DEMARCATE_DATA}/multiome/pbmc10k_cite/pbmc10k_cite.h5mu
        labels: ${DEMARCATE_DATA}/multiome/pbmc10k_cite/labels.tsv.gz
    analyses:
      wnn: {}

  gm12878_chr19:
    description: Hi-C of GM12878, chromosome 19 at 50 kb, with ENCODE's ChIP peaks.
    citation: Rao et al. (2014) Cell 159:1665.
    samples:
      - sample: GM12878
        path: ${DEMARCATE_DATA}/hic/real/GM12878_chr19_50kb_KR.hg38.dense.txt.gz
        chrom: chr19
        genome: hg38
        peaks_genome: hg38
        peaks:
          CTCF: ${DEMARCATE_DATA}/hic/peaks/GM12878_CTCF.chr19.hg38.bed.gz
          RAD21: ${DEMARCATE_DATA}/hic/peaks/GM12878_RAD21.chr19.hg38.bed.gz
          SMC3: ${DEMARCATE_DATA}/hic/peaks/GM12878_SMC3.chr19.hg38.bed.gz
          H3K4me3: ${DEMARCATE_DATA}/hic/peaks/GM12878_H3K4me3.chr19.hg38.bed.gz
          POLR2A: ${DEMARCATE_DATA}/hic/peaks/GM12878_POLR2A.chr19.hg38.bed.gz
    analyses:
      atlantic: {bin_size: 50000}
      topdom: {bin_size: 50000}

  tcga_lusc:
    description: HIPT features of TCGA's lung squamous cell carcinoma slides, with overall survival.
    citation: Chen et al. (2022) CVPR, and Liu et al. (2018) Cell 173:400.
    slides: ${DEMARCATE_DATA}/slides/cohorts/tcga_lusc_hipt.tar.gz
    clinical:
      path: ${DEMARCATE_DATA}/slides/cohorts/tcga_lusc_hipt.survival.tsv
      columns: {sample: slide_id, patient: patient_id, time: time_days}
    analyses:
      hgsurvnet: {}

  cmu_slide:
    description: One H&E slide of skin, from pixels to features.
    citation: OpenSlide test data, CMU-1-Small-Region.
    samples:
      - {sample: CMU-1, path: "${DEMARCATE_DATA}/slides/wsi/CMU-1-Small-Region.svs"}
    analyses:
      slide_features: {}
