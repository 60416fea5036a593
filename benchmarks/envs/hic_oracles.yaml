# Both packages build from source, with the system's C++ compiler and the headers of zlib and libcurl.
# pybedtools also calls the program bedtools, which conda-forge lacks: `apt install bedtools`.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - pip:
      - hic-straw==1.3.1
      - numpy
      - pybedtools==0.12.1
