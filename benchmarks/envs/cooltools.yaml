channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - pip:
      - cooler==0.11.0
      - cooltools==0.7.1
      - pandas<3
