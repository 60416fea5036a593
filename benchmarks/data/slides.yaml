hipt:
  repository: mahmoodlab/HIPT
  commit: c22f0ecf40fe6bba965e7c79d48808d1cf6a66c8
  licence: Apache-2.0 with Commons Clause; non-commercial academic use only
  citation: TCGA; Chen et al., CVPR (2022)
  folder: 3-Self-Supervised-Eval/embeddings_slide_lib/vit256mean_tcga_slide_embeddings
  archive:
  - '*'
  contents: b868ab81a9ba315ebe593d68f0a15b2af12de8201ed2fccfae15bfa51c927541
maps:
  repository: mathbiol/tcgatil
  commit: 17bcc8c80ab66c8c3eca0b03183eeb06db93b969
  licence: none stated
  citation: TCGA; Le et al., Am J Pathol (2020)
  folder: PNGs/brca
  archive:
  - '*'
  contents: 9f55217a7fe2540a764acd572a6cb1af0af0d071dde12573db20b372e09c913e
outcomes:
  repository: Aleksandra795/TIL_maps
  commit: a5abb392fbddd4da990f1e33edb467aa96512b94
  licence: none stated
  citation: TCGA Clinical Data Resource; Liu et al., Cell (2018)
  folder: Data
  files:
    TCGA-CDR-SupplementalTableS1.xlsx: 7d709a17e2d0c786c6e7e4cb538e4d37b75b1fef82ad157d8c144347fc654f64
panther:
  repository: mahmoodlab/PANTHER
  commit: 15531d32134f470a9e398f43c5f2848680997526
  licence: CC BY-NC-SA 4.0; non-commercial use only
  citation: Song et al., CVPR (2024)
  folder: src/splits/survival
  files:
    TCGA_BRCA_overall_survival_k=0/test.csv: 830e6ba4857a13a1218ef9f684a475c63bbe3986347edd2be6d331148929992c
    TCGA_BRCA_overall_survival_k=1/test.csv: ab00d51bd1a1de1b68a3f71f6435f33357f8b30b83811ae8425dbb783b2bd315
    TCGA_BRCA_overall_survival_k=2/test.csv: 421a989886cbf3a20b8cea9a18b3c0c7e490ed8d6eded9296a6863a98a5e0797
    TCGA_BRCA_overall_survival_k=3/test.csv: 98cf1ea86e5182c082b886751a1527ea4be2704b6be0661f9f47372945da550d
    TCGA_BRCA_overall_survival_k=4/test.csv: 804a5d8ec2ea7cb115c6abfb22c7a80cdd0ca8590144ca47fb4528675590d23f
    TCGA_KIRC_overall_survival_k=0/test.csv: 4f3bf0ea9029f686ac7256a59946aba5e424959ef05d4db7808e48d4fe228692
    TCGA_KIRC_overall_survival_k=1/test.csv: 2f98d3f2835d02481c1ed32bc876a6795f94a165e39b69fe7699063429f778a5
    TCGA_KIRC_overall_survival_k=2/test.csv: 852b17f3269937261e9428b877727f6de38f55d6c0b3732c6d46b8d5f1c5f8dc
    TCGA_KIRC_overall_survival_k=3/test.csv: 474d30f429bbfde80555c163f9e6f4a66eb4273d31b29abbdd1064d94c83b318
    TCGA_KIRC_overall_survival_k=4/test.csv: f53732c09560fde58d9494a642f03c901447e9ec8f62896c9ce35f8cb5fec9a8
    TCGA_LUSC_overall_survival_k=0/test_tcgalusc.csv: 799255655b89b4470cd2236580759cbc1d55e90632584d01054e4d5de1cbf5eb
    TCGA_LUSC_overall_survival_k=1/test_tcgalusc.csv: 6e3166f5af83795e45dd5e3c42cc1ef93ab9186f6b63941b98e74a04aea6033a
    TCGA_LUSC_overall_survival_k=2/test_tcgalusc.csv: a6935e31f15bedbb00ec8ee6ef5f74cb70c5007cfb03e2aa11d7e3cfebbb60e6
    TCGA_LUSC_overall_survival_k=3/test_tcgalusc.csv: cf1f8a172df7c9a6ac141481df1d3dc8d2fdd6fe5d57ebded60c6e2c8ca68dae
    TCGA_LUSC_overall_survival_k=4/test_tcgalusc.csv: efeccf96b9c22af9745cb487a910da4c3c3c612392fedeb7ce3162061c2c19f6
histolab:
  repository: histolab/histolab
  commit: 202a8bcac21054fbfc1f98e33867525eae8bdae4
  licence: Apache-2.0
  citation: TCGA
  folder: tests/fixtures/svs-images
  files:
    tcga-cr-7395-01a-01-ts1.svs: 77da93f125bfc55570b9731af309b81904dc2648722103d7c3bf5db4f8a6a365
