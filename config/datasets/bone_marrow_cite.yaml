description: "Human bone marrow mononuclear cells, CITE-seq of 33,454 cells."
citation: "Stuart et al., Cell 177:1888 (2019); GEO GSE128639"
download_size: about 40 MB
samples:
  - {sample: bone_marrow, path_rna: rna.tsv.gz, path_protein: protein.tsv.gz}
analyses:
  wnn: {}
downloads:
  - path: rna.tsv.gz
    url: https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM3681nnn/GSM3681518/suppl/GSM3681518_MNC_RNA_counts.tsv.gz
  - path: protein.tsv.gz
    url: https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM3681nnn/GSM3681519/suppl/GSM3681519_MNC_ADT_counts.tsv.gz
