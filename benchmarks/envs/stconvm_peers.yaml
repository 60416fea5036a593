# GraphST, STAGATE and SpaGCN, with R's mclust, which the first two end in.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - r-mclust=6.1.3
  - pip
  - pip:
      - graphst==1.1.1
      - stagate-modern==1.0.0.post1
      - spagcn-modern==1.4.1
      - torch-geometric==2.7.0
      - pot==0.9.6.post1
      - scanpy==1.11.5
      - scikit-misc
