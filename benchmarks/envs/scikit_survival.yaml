channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - pip:
      - h5py
      - scikit-survival==0.28.0
