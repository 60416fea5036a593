description: "Glioblastoma, 860 diagnostic H&E slides with overall survival."
citation: "The Cancer Genome Atlas Research Network, Nature 455:1061 (2008); files: NCI Genomic Data Commons"
download_size: 444 GB, streamed
slides: gdc/manifest.tsv
clinical: gdc/clinical.json
analyses:
  # One slide that states no µm per pixel should not stop a run of days. The report lists any such.
  hgsurvnet: {skip_bad_slides: true}
downloads:
  - path: gdc
    gdc_project: TCGA-GBM
