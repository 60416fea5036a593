# BANKSY, CellCharter and squidpy's niches.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - pip
  - pip:
      - cellcharter==0.3.8
      - pybanksy==1.3.5
      - squidpy==1.8.3
      - leidenalg
