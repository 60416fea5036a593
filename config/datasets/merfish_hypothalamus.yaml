description: "Mouse hypothalamic preoptic region, 5 consecutive MERFISH slices, with 8 domains."
citation: "Moffitt et al., Science 362:eaau5324 (2018); domains: Li and Zhou, Genome Biol 23:168 (2022); files: SDMBench, Yuan et al., Nat Methods (2024)"
download_size: under 100 MB (estimate)
samples:
  - {sample: bregma_-0.04}
  - {sample: bregma_-0.09}
  - {sample: bregma_-0.14}
  - {sample: bregma_-0.19}
  - {sample: bregma_-0.24}
path: "{sample}.h5ad"
labels: Region
um_per_unit: 1
analyses:
  mender: {n_domains: 8}
downloads:
  - path: bregma_-0.04.h5ad
    url: https://ndownloader.figshare.com/files/40038526
    checksum: sha256:0fa1294fa2c7c0d30770f172144c5c2fb236ab992e1f96f1c8f164c9aa049e40
  - path: bregma_-0.09.h5ad
    url: https://ndownloader.figshare.com/files/40038529
    checksum: sha256:3849b4ca283fc773592f7209553208be9a33da8a5ca76164e1398d53f81eb235
  - path: bregma_-0.14.h5ad
    url: https://ndownloader.figshare.com/files/40038532
    checksum: sha256:f6e7143cf13e135622f675b4729ac88baccbf76729ede9d7b812c7ff119526d0
  - path: bregma_-0.19.h5ad
    url: https://ndownloader.figshare.com/files/40038535
    checksum: sha256:4ef4a008a5842b547597aa58a43823bfa9847c569b29b1651e8c212408c4a6a8
  - path: bregma_-0.24.h5ad
    url: https://ndownloader.figshare.com/files/40038538
    checksum: sha256:d0816e0a71d99d8425f4090e3bf8e4827f216e8c1b62ebe7cdbadca3b814b3a2
