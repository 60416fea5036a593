channels: [conda-forge, nodefaults]
dependencies:
  - r-base=4.5.3
