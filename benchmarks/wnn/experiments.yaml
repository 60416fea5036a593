# Hao et al.'s comparison with each modality alone and their sweep of k, and our departures from Seurat.
datasets:
  pbmc10k_cite:
    samples:
      - sample: pbmc10k_cite
        path: ${DEMARCATE_DATA}/multiome/pbmc10k_cite/pbmc10k_cite.h5mu
        labels: ${DEMARCATE_DATA}/multiome/pbmc10k_cite/labels.tsv.gz
    analyses:
      wnn: {}
      paper: {method: wnn, preset: paper}
      rna_only: {}
      protein_only: {}
      k_10: {method: wnn, n_neighbours: 10}
      k_50: {method: wnn, n_neighbours: 50}
  snare_cortex:
    samples:
      - sample: snare_cortex
        path: ${DEMARCATE_DATA}/multiome/snare_cortex/snare_cortex.h5mu
        labels: ${DEMARCATE_DATA}/multiome/snare_cortex/labels.tsv.gz
        label_column: label
    analyses:
      wnn: {}
      paper: {method: wnn, preset: paper}
      atac_only: {}
