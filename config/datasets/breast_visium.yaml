description: "Human breast cancer, one Visium section, with the 20 regions of the SEDR study."
citation: "10x Genomics, V1_Breast_Cancer_Block_A_Section_1; regions: Xu et al., Genome Med (2024)"
download_size: under 100 MB (estimate)
samples:
  - sample: block_a1
    path: filtered_feature_bc_matrix.h5
    positions: unpacked/spatial
    labels: metadata.tsv
    label_column: fine_annot_type
analyses:
  stconvm: {n_domains: 20}
  mender: {n_domains: 20}
downloads:
  - path: filtered_feature_bc_matrix.h5
    url: https://cf.10xgenomics.com/samples/spatial-exp/1.1.0/V1_Breast_Cancer_Block_A_Section_1/V1_Breast_Cancer_Block_A_Section_1_filtered_feature_bc_matrix.h5
  - path: unpacked
    url: https://cf.10xgenomics.com/samples/spatial-exp/1.1.0/V1_Breast_Cancer_Block_A_Section_1/V1_Breast_Cancer_Block_A_Section_1_spatial.tar.gz
    unpack: true
  - path: metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/BRCA1/metadata.tsv
    checksum: md5:a5a17f5dede8277a923365da90cde9cc
