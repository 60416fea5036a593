description: "Human blood mononuclear cells, CITE-seq of RNA and surface proteins."
citation: "10x Genomics, pbmc_10k_protein_v3"
download_size: under 100 MB (estimate)
samples:
  - {sample: pbmc, path: filtered_feature_bc_matrix.h5}
analyses:
  wnn: {}
downloads:
  - path: filtered_feature_bc_matrix.h5
    url: https://cf.10xgenomics.com/samples/cell-exp/3.0.0/pbmc_10k_protein_v3/pbmc_10k_protein_v3_filtered_feature_bc_matrix.h5
