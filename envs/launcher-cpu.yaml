# The interpreter of ./run, with the CPU build of torch: PyPI's is the CUDA build, 3 GB more.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - uv=0.12.21
  - pytorch-cpu=2.13.0
  - torchvision=0.28.0=cpu*
  - numpy=2.5.4
  - packaging=25.0
  - pillow=12.3.0
