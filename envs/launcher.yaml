# The interpreter of ./run on a machine with a GPU, where torch comes from torch.txt.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - uv=0.12.21
