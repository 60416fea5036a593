channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - pip:
      - muon==0.2.0
      - scanpy==1.12.5
      - truecell==2.0.0
