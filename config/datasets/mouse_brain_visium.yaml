description: "Mouse brain, one anterior sagittal Visium section, without labels."
citation: "10x Genomics, V1_Mouse_Brain_Sagittal_Anterior"
download_size: under 100 MB (estimate)
samples:
  - sample: anterior
    path: filtered_feature_bc_matrix.h5
    positions: unpacked/spatial
analyses:
  stconvm: {}
  mender: {}
downloads:
  - path: filtered_feature_bc_matrix.h5
    url: https://cf.10xgenomics.com/samples/spatial-exp/1.1.0/V1_Mouse_Brain_Sagittal_Anterior/V1_Mouse_Brain_Sagittal_Anterior_filtered_feature_bc_matrix.h5
  - path: unpacked
    url: https://cf.10xgenomics.com/samples/spatial-exp/1.1.0/V1_Mouse_Brain_Sagittal_Anterior/V1_Mouse_Brain_Sagittal_Anterior_spatial.tar.gz
    unpack: true
