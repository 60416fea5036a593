description: "Lung squamous cell carcinoma, 512 diagnostic H&E slides with overall survival."
citation: "The Cancer Genome Atlas Research Network, Nature 489:519 (2012); files: NCI Genomic Data Commons"
download_size: 409 GB, streamed
slides: gdc/manifest.tsv
clinical: gdc/clinical.json
analyses:
  # One slide that states no µm per pixel should not stop a run of days. The report lists any such.
  hgsurvnet: {skip_bad_slides: true}
downloads:
  - path: gdc
    gdc_project: TCGA-LUSC
