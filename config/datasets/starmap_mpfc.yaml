description: "Mouse medial prefrontal cortex, STARmap of 3 mice, with 4 layers."
citation: "Wang et al., Science 361:eaat5691 (2018); layers: Li and Zhou, Genome Biol 23:168 (2022); files: SDMBench, Yuan et al., Nat Methods (2024)"
download_size: under 10 MB (estimate)
samples:
  - {sample: BZ5, patient: BZ5}
  - {sample: BZ9, patient: BZ9}
  - {sample: BZ14, patient: BZ14}
path: "{sample}.h5ad"
labels: Region
analyses:
  mender: {n_domains: 4}
downloads:
  - path: BZ5.h5ad
    url: https://ndownloader.figshare.com/files/40038637
    checksum: sha256:c95d43875740ae917c46786920c1d26bb34d3427149423258cc5654b068f2e70
  - path: BZ9.h5ad
    url: https://ndownloader.figshare.com/files/40038640
    checksum: sha256:88bee47f80aa854d7265ebc95c43758493506c0f2894273581313e2d326f6e6f
  - path: BZ14.h5ad
    url: https://ndownloader.figshare.com/files/40038643
    checksum: sha256:c8d10a8c8a7962e314367004c16748a84d12edf3fb7eeab8fdefa96a8b16c8b2
