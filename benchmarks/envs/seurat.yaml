channels: [conda-forge, nodefaults]
dependencies:
  - r-seurat=5.5.1
