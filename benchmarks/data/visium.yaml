benchmarkst:
  repository: maiziezhoulab/BenchmarkST
  commit: 695ee4ce4efe8630259921cc29181bfc1b7907cb
  licence: MIT
  citation: Hu et al., Genome Biol (2024)
  folder: CCST/generated_data
  files:
    151507/coordinates.npy: 9e7d45ee30338018e9083fdc0cbe61b13e0555df5e3032a6ab29fd8139ad760a
    151507/features.npy: 2ddc1d2017d55451ddb6ed40e21a5066ad144c3270e35f2093c9195a6955cc05
    151509/coordinates.npy: 71952b584d0cc6c8d78e788dffda40da3c1923e2e38eeb0511ca273c97bd7fc1
    151509/features.npy: dfd6d403a197600d1def6ce1fe3236eca99d0abe52173580895d1d28e960fb69
    151510/coordinates.npy: dffbe592ca3660e890a862587bf24ffb96abd2873846883ea7f92e02810ee482
    151510/features.npy: 65592eddecaa2b11acd414f3aff6cbbce2319ba19713b30652a5350e683612dc
    151669/coordinates.npy: f61a6061d42ddd3d56e705814188ffee1d53b7b4965b06b74f4848ac806cc39f
    151669/features.npy: 453913d1defc2ad20ac664332bc00884b435b1306e44972730abe3826b575cd0
    151670/coordinates.npy: a0ccbd6b65ac8883fc8d58eaebb7dfac7b609f5ac181633799087ffbbcb4b9d1
    151670/features.npy: 3b3a1bf468e237b9f271f21711c171a6e4060c21752c1e4e094730ae745a16db
    151672/coordinates.npy: c5a7899fe253e3208e4a81c88edfe8c714f41b60d54b6d4988332c45267f2b18
    151672/features.npy: 2791809cc20aa62e6aec2a5a6f2cd1298be7b98d705a844572969017bdb589e5
    151673/coordinates.npy: c5ef892ddbeb14f6ac55836b40b9b1002b4da401fa48cc6051e6d27ad6e07eb8
    151673/features.npy: e67e2d8f12a7d13acd6d4b2720104a1ce0423eb0f2ca1a91adb00c94e7a963fe
    151674/coordinates.npy: 5269470aec2ded04ffa1418febd54be1a69829a37bf0d2721c63c2e31d7b4213
    151674/features.npy: 9dd7ae2d9c9ae133ef03e567b4761e11e79b51e47f69aada54655fa06f9e9f55
    MA/cell_types.npy: 81a3b8fe00a822fa3dfc2a689922798e6d6b5995ee692a551f05fc0004fa20f8
    MA/coordinates.npy: 14479b062b1b990ed8f810699f9a51551bbca3b4927f50bc7a743f2452c71817
    MA/features.npy: f0fdba52845f562b02ac6db7fdcf6dd74169535fd2c04e6151131509bf693d4d
    section1/coordinates.npy: a0a8c75a7f60efdf6273bf5a016eed693d9e1cf9d89552b0e1ae1768fa400792
    section1/features.npy: 30b1646548a1433e611393391e43daebbdddd1f6ed5580325eff59ad76d2f7ef
humanpilot:
  repository: LieberInstitute/HumanPilot
  commit: 044446d6bd8fc154aa74f7be62ec67effb1ec376
  licence: Artistic-2.0
  citation: Maynard et al., Nat Neurosci 24:425 (2021)
  folder: 10X
  files:
    151507/scalefactors_json.json: 0831c11047ae9acb6eaa281ef9ed89554252b8527f5e2a2ab1208de6fbd82119
    151507/tissue_lowres_image.png: 765469a4a4913f7e64bb4b824b216a424ac0c795fc338decc8194808c12aef5b
    151507/tissue_positions_list.txt: 5c5be4dcd51c914bad02634f1ed2d96bd0c200ae487e236f644d94ded983efd0
    151509/scalefactors_json.json: dae9348e2b4dd6b16f60d1c8c74af73251f44c55a52dc33121018b7381d23cc1
    151509/tissue_lowres_image.png: a0925ad594650bb845e8317a688364c8c8b29909bd59f4d66423517483580b00
    151509/tissue_positions_list.txt: badca077b07d5268bb222e7bfdd0b31d179fa97f51870e28f562ef4f961e8d6a
    151510/scalefactors_json.json: 2845415140804270adafc55c01b531a82eb8706b9cff83fe55fb4220f6b922f3
    151510/tissue_lowres_image.png: f70846896e437afe83e7ff5fab8c24af3168e91b61125adf9c7151e78006bcf6
    151510/tissue_positions_list.txt: 1152698bac69bbdc1eaa5e83ef0565492b4709ccf64abe113f7ef266b735edb4
    151669/scalefactors_json.json: 46422f5b8e256c6f532b9e3bd59671a16536bb6e4640f44fbf69fc654b53c5d3
    151669/tissue_lowres_image.png: c24ebd434d7b4f0837a637a943c766f81f0c805b1deb75faf0f1abaacb6267b3
    151669/tissue_positions_list.txt: 00147e492d41a3724c413934ef777c94f72f15636933346783fcd3e7903bddb4
    151670/scalefactors_json.json: 125b25b3df2a99c60bc3364c398f0c7cd9ae47401551f87265ed5e580a3fea2f
    151670/tissue_lowres_image.png: 7c6496d1d93a3158ca94c22eedbeb010d1c3f9f40325e5bc327e41c45d3ea6a4
    151670/tissue_positions_list.txt: cf1cf68a6efe052f10b86b32c0b7f142d6d4bfcfa107aafa92c56234b08ec25a
    151672/scalefactors_json.json: ae164d7aa0b8aa58af08c21246741fcbbf74c7211d53007ed1420c22d762f395
    151672/tissue_lowres_image.png: e868f35fbf7910d7481178176b36e1c7ef9fb0530a08cdd43e4c65a23602f96c
    151672/tissue_positions_list.txt: 45e98bc3304158b3ab5a71e6851ccc95cdf723ce7b4e593ba5af9259cb3b66f1
    151673/scalefactors_json.json: 91c4beb9ca8145855a6a6df0a00eda6541931fc12d82d09cf8f01c9c15179dbc
    151673/tissue_lowres_image.png: 2ca692ceb00b205bd2f75182935a018753b08c63fbba7e142fd154db22547fcf
    151673/tissue_positions_list.txt: c1ce0eafc855982bb2a9773f147ce6c5aef68dfd06600caa8a7e7a0e6f7cc5e8
    151674/scalefactors_json.json: 869be1c7c2bc7722b1858e1f41a491305264208d083d641786e6f102fc723bac
    151674/tissue_lowres_image.png: ed3423433091926df71ff8470014be4da8e0df06ae23efbdd0d0d82b29debc21
    151674/tissue_positions_list.txt: bc8738299011382ad81a35d81c5bcb1546b17b5c10a5a6411baf9bc1f58acca7
sedr:
  repository: JinmiaoChenLab/SEDR_analyses
  commit: 00084465fa72cfccf54cee0d5b914cdadaee9961
  licence: none stated
  citation: 'Layers: Maynard et al. (2021); breast: 10x Genomics, with the regions of Xu et al., Genome Med (2024)'
  folder: data
  files:
    BRCA1/V1_Human_Breast_Cancer_Block_A_Section_1/spatial/scalefactors_json.json: e0c079e051357928f76f98d8de0c92e6b85e33e6b1c794f13cdee3384494bcff
    BRCA1/V1_Human_Breast_Cancer_Block_A_Section_1/spatial/tissue_lowres_image.png: e24b3e0c823838cce2deb6933dbd2e0632de86d29b4cd6c4dc22051c71adb816
    BRCA1/V1_Human_Breast_Cancer_Block_A_Section_1/spatial/tissue_positions_list.csv: 284f439570700a566512e469cddfb1bc59ac135b523a74c806a4fb59d41c2547
    BRCA1/metadata.tsv: 90aec08305574d0081e9b4705cd85f2ad4958e760f5d5a579bba35bfc469e91a
    DLPFC/151507/metadata.tsv: 0198f6d887d9360918a1c4e20bf009c426af31f7f5fa7326e1ca0eb4c15027a2
    DLPFC/151509/metadata.tsv: 20fc26f68689fb98def7f6c0b1541cfcccd2f5b368fc72453913bf6dbfd2463e
    DLPFC/151510/metadata.tsv: 83c0ef6403d1cf5a2659c05cfc912e5d666c1cb21348a4d5159cdeb3da5246cd
    DLPFC/151669/metadata.tsv: 82cf728854bc30f534438e34badf59c26cf07e08475f4ba2ce0368e56c572f79
    DLPFC/151670/metadata.tsv: 050ab781bdf8abde7539fd1d75a304296f61223bb756d1f9d9bb2602370e64f3
    DLPFC/151672/metadata.tsv: 93f1eb6853df48c3467784f5ab81d99fcf2e94c5f4b997d16a21e8f1d10e09ea
    DLPFC/151673/metadata.tsv: 1e6dcce1a6e0a7dcb8f0178521d3c39873be41bd5a9cdfc061f1b84a436a0d07
    DLPFC/151674/metadata.tsv: a6ee7a6de23ff44db6269c399e524a6c6369522bafd1b1d876a67f56e4749af0
banksy:
  repository: prabhakarlab/Banksy
  commit: 2276ad331791d3894b055abf3478857dc69f5133
  licence: MIT
  citation: Maynard et al. (2021)
  folder: data
  files:
    dlpfc151673.rda: 280dad9b0014e9d5f776617584f83868930dec6f53c63853b4e2f6a6d00863c7
    dlpfc151674.rda: fdd630a84aaa6cb7b1cf6f3880e91353071cd8776e034fbed59be8fe55efd565
paste:
  repository: raphael-group/paste_reproducibility
  commit: 6c5a6ef456cc49a41135863f16e6c26b5585a6fd
  licence: none stated
  citation: The gene table of Maynard et al. (2021)
  folder: data/DLPFC/saved_results
  files:
    rowDataAll.csv: eea73a23f58c8e667ad9a5e3bba26fd75e0476182ec265de71f28705a3712477
seurat:
  repository: satijalab/seurat
  commit: 32e970e1cfef792ed7478e2236e1ab6e13374721
  licence: MIT
  citation: 10x Genomics, V1_Mouse_Brain_Sagittal_Anterior
  folder: tests/testdata/visium/spatial
  files:
    scalefactors_json.json: 1c24e2de6abd169b9ee6115cfd218a3f6c870698984cb50a79fb44225ea0d430
    tissue_lowres_image.png: 733bfba3b8622f2f4cbe5a43da79eac0b1ec3768825afa6ca38fd8f70d828efb
    tissue_positions_list.csv: 1a27983a745840e6f9493fd4ebe98bb92ba66679bf1612381b7fd01f38863742
her2st:
  repository: almaan/her2st
  commit: 85df7411b987a7dec3feff9718b869a7a82091ec
  licence: none stated
  citation: Andersson et al., Nat Commun (2021)
  folder: data
  files:
    ST-cnts/A1.tsv.gz: d91035e5d8a9c4ce7865e4c61446deec1a7318602d41b3220e9fcb3ce7e41fe3
    ST-cnts/B1.tsv.gz: 97b3abf2676c596ac7dd53829780005724cab62a6f676697516006481a443f74
    ST-cnts/C2.tsv.gz: c1c59ea6cffae36b9ecb561b8e2a97e3aa5f4085f748e991a0e330ed9d09773d
    ST-cnts/D1.tsv.gz: 8fe13d29763b3f6a9e85322dae97e05c4ca42b57cef4b1077c88b9b7b6a980ac
    ST-cnts/E1.tsv.gz: b2f572ea0a95d256cb172a9284e96b6d2ff236398d4934a992df85c96d11c4cc
    ST-cnts/H1.tsv.gz: 90b391782535f38c9ab20fe8b38f44ebbfdad2201075a677a198cbef12c29b07
    ST-imgs/C/C2/5714_HE_BT_C2.jpg: 26e2f73ae840cdd46c5bba405aae181f13a56a376b9848dff23f7a9c5de7f19e
    ST-pat/lbl/A1_labeled_coordinates.tsv: 23a0a68dccd54a8397ea4066994edb7110e88373d5b3bc6e35254dda9253fa5f
    ST-pat/lbl/B1_labeled_coordinates.tsv: f7050caa71c47a4c95fcca2a7f29560d387310877b1c9e4a54f841059db837ee
    ST-pat/lbl/D1_labeled_coordinates.tsv: c8bf26103d1aac42611d9c85ba3db9c596b9a80ec045ca9b246b8d14d8b3c20f
    ST-pat/lbl/E1_labeled_coordinates.tsv: 29db60fe5b306bb982fbd2bbdd1f9c60eedf90c6ac1d56bedd3c18ed5a369829
    ST-pat/lbl/H1_labeled_coordinates.tsv: b65cbc99ed7a01281bc2eb87be87b902312e47ca91bc1f00ff351489b78434c3
    ST-spotfiles/A1_selection.tsv: e5f79223be2ea2aebb082c4759059ab7079b0132052d0944209048ac57788c5d
    ST-spotfiles/B1_selection.tsv: 7ea9963677db80199db928d763b0b34ea1015fb7452e85ac7b21d42ee15c3875
    ST-spotfiles/C2_selection.tsv: 235b5f4306b3b57c628ffc82c98c7109602474fbcc79a917b9c50517f99b6b1c
    ST-spotfiles/D1_selection.tsv: 7ba7843b52ddc2b147ee968fe9466a5d1fa0d884b51def292ce340d88da034eb
    ST-spotfiles/E1_selection.tsv: a979c36f6310fff965c96f05ad290ca322d88e400b5aed2a1139fdd6f0e2da92
    ST-spotfiles/H1_selection.tsv: fc9cc5bad3a1e26e48f435696259df38b500042a9565486c15fd37ab7d8f9ed6
card:
  repository: YMa-lab/CARD
  commit: 2d64b91abb5cdd0c7f576b1c5d4727c84e7c93a0
  licence: GPL-3
  citation: Moncada et al. (2020), GSM3036911
  folder: data
  files:
    Figure4A_layer_annote.RData: 0b0c649e9f74cf657ffd4db155e7c58f385dbd9b74cdeac4dfcdbb199b21b322
    spatial_count.RData: 9195f4ddb6b29e6638d6e5d424c487c2d480edd09a331d9ea209562fc8a20bc2
bnpspace:
  repository: new-zbc/BNPSpace
  commit: a2ad7bc3dcc26860d9a5bb3161f5f6077936ba05
  licence: MIT
  citation: Stahl et al. (2016)
  folder: application/MOB/data
  files:
    MOB_sce.RData: 7730ec6eb173bdea61495fa9a81f695819c6ebc68877c4b1ad9c8e3197a58a8d
spamosaic:
  repository: JinmiaoChenLab/SpaMosaic
  commit: 4a6fe70ee06a47a7d355fbe7518bc93236cfe1fc
  licence: MIT
  citation: Long et al. (2024), GSE263617
  folder: data/integration/Human_lymph_node/slice1
  files:
    s1_adata_adt.h5ad: c53377e20795f72c239189ddf55508afc0d0d4bc262d0678abcc3171903f9972
