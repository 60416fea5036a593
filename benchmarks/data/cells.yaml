bass:
  repository: zhengli09/BASS-Analysis
  commit: 81dfe7353093823eed68f403d9c4033031b73de4
  licence: GPL-3
  citation: 'Wang et al., Science 361:eaat5691 (2018); layers: Li and Zhou, Genome Biol 23:168 (2022)'
  folder: data
  files:
    starmap_mpfc.RData: 6766a908c810b344ef5c26f91143c29f981c78b39b12a6db71d1d2f44df9fdd5
dacn:
  repository: lanbiolab/DACN
  commit: d32ef951a239d46b9e252a8c4a5e5675d075d62c
  licence: none stated
  citation: SpaceTx consortium; Sun et al. (2021)
  folder: data/BaristaSeq
  files:
    Slice_1_removed.h5ad: b3edbe83e0bcfd7ec1c19cdfb07fc002eded3d6000bd1de8f1c42fbe7d2a2035
    Slice_2_removed.h5ad: 9aca192c61ef4829ac0aa6b2bfab23c3a4b0876d14539899d6ee53c4eb129394
    Slice_3_removed.h5ad: 9f8b62508b5dd4c0847f60427e037a09c4ff51db6237bda7c865bb64c03673fc
giotto:
  repository: drieslab/spatial-datasets
  commit: 12a495fe6b2394a703f570615b3470d3b3d2bec8
  licence: MIT
  citation: Codeluppi et al., Nat Methods 15:932 (2018)
  folder: data/2018_osmFISH_SScortex/raw_data
  files:
    osmFISH_SScortex_mouse_all_cells.loom: 6153b56b300280e0cbd2eb45377eea4a5e85606bed739c96eb02feee5f53bc63
benchmarkst:
  repository: maiziezhoulab/BenchmarkST
  commit: 695ee4ce4efe8630259921cc29181bfc1b7907cb
  licence: MIT
  citation: 'Moffitt et al., Science 362:eaau5324 (2018); domains: Li and Zhou (2022)'
  folder: CCST/generated_data
  files:
    -0.04/cell_types.npy: b49ba0d95f91ef5130a57d4904bfa98990868a652671ef892108aefdbd896379
    -0.04/coordinates.npy: b2b816e6f545e85ccb3cea28188150c31f1764001021535d2c36847f44ed9c1c
    -0.04/features.npy: 605659fac91fbcbba7c912c4c34ef0f33125539bc92077f6046c2b67966ea5f8
    -0.09/cell_types.npy: 45528e1ca91c889bfc73190816770a337d5bc06763b6c4ed57a64604d001ea62
    -0.09/coordinates.npy: 21cb2867970cfd6c7746c97ad3e5cef59c33d05b900620cf4d489c454db259a9
    -0.09/features.npy: 9c630c34a3523278143d19036d928e059a1e1fd89d8133b0d26a1b2acb3d433a
    -0.14/cell_types.npy: 1e3543d59ef50512faab50d1fa750ec633cde96d48759619397ac8d220d7668d
    -0.14/coordinates.npy: ecef3dcf9921349d47ce4ffc94253eef611558484bc17ae71c61f2710e1d94c7
    -0.14/features.npy: 915a524f187bea73a67d8791b127f8c72878e44467d430137080715189f8e83b
    -0.19/cell_types.npy: 72dc2008de6c9c7a299d5a57cfa7170c0d30c2b79b33f01d03d76fcf4a958401
    -0.19/coordinates.npy: 745ec24e598fbdeea45a76b20e99fd1a1dbc2b2d01e5c338922f92b0dec846bb
    -0.19/features.npy: 710e2b5c7316f5535ec189d80b1c453f3af8cdce853d4c7ddd56fec03e4dbb6e
    -0.24/cell_types.npy: 6443bf2980c53cc9d250080f00323a667f1ba1e7f606cdcefd0477d063f69318
    -0.24/coordinates.npy: d7e4fc36af9ee58c02fc264d209d7aedb6f9a6f3555418b4ac7fd3cad256a9d8
    -0.24/features.npy: 3be3fdb3b7a3b980d1ba823c5d93d913c5152fbf27a7c07be48bfea0290d1e4e
cytocommunity:
  repository: huBioinfo/CytoCommunity
  commit: 9dab5f13fca4bbcf24199ce226022568c61f9f23
  licence: MIT
  citation: Moffitt et al. (2018); Goltsev et al., Cell 174:968 (2018); Keren et al., Cell 174:1373 (2018); as distributed by Hu et al., Nat Methods 21:267 (2024)
  archive:
  - CODEX_SpleenDataset.zip
  - Tutorial/Supervised/MIBI-TNBC_Input/*
  - Tutorial/Unsupervised/MERFISH-Brain_Input/*
  contents: ebfc412c1cb9debb20e1f4d26b1275acc01d3c55faa375996bbcc4ce0d2999da
colon:
  repository: huBioinfo/CytoCommunity
  commit: cd793369047414b6467b4e148d12972c6dde6cea
  licence: MIT
  citation: Schürch et al. (2020)
  folder: Supervised_CytoCommunity/CODEX_ColonCancer_KNNgraph_Input
  archive:
  - '*'
  contents: 167b257cf884cf73eed1e41c9e1733016e0c53bbb41ddc10d5ddd9df94cb8ca3
colon_outcomes:
  repository: jeliason/mgpp_TME
  commit: 7ae1734ddc7372de4f9fae884d3c0122bf70920b
  licence: MIT
  citation: Schürch et al. (2020)
  folder: data
  files:
    CRC_pt_metadata.csv: a897a3c98e5983b4bf722c2ea08d48c2afc88e6c4eeb2490969b9c8080255654
mxfda:
  repository: julia-wrobel/mxfda
  commit: 1eff1e2c59b0304a6aa493bacf91642a8f1d3a84
  licence: MIT
  citation: VectraPolarisData
  folder: data
  files:
    lung_df.rda: 94652e8b8936c4a240abb1a33805615b634afcf8da08453a7af3cc445596f850
celldega:
  repository: broadinstitute/celldega_Xenium_data_human-bone-and-bone-marrow
  commit: 52c6f2e33eb29f7dd1854e3c4ae8c4589668e2b8
  licence: academic use only; do not redistribute
  citation: 10x Genomics, Xenium human bone marrow
  files:
    Xenium_V1_hBoneMarrow_nondiseased_section_outs_landscape_files/cell_metadata.parquet: 05d5544d80652ea5cef14c53c083ab0bf33997cb8f32119c3545a7012f5ae0e8
    cell_feature_matrix.h5: f467931327a0e5cc49ac4fb0fb0cccad3e337b7e7ad77fc7d93be9fc293e550b
