description: "Human blood mononuclear cells, 10x Multiome of RNA and ATAC."
citation: "10x Genomics, pbmc_granulocyte_sorted_10k"
download_size: 162 MB
samples:
  - {sample: pbmc, path: filtered_feature_bc_matrix.h5}
analyses:
  wnn: {}
downloads:
  - path: filtered_feature_bc_matrix.h5
    url: https://cf.10xgenomics.com/samples/cell-arc/1.0.0/pbmc_granulocyte_sorted_10k/pbmc_granulocyte_sorted_10k_filtered_feature_bc_matrix.h5
    checksum: md5:920b16bf1e63b6610bf74bf9040ed386
