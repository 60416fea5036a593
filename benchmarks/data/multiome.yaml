scmdc:
  repository: xianglin226/scMDC
  commit: 5f354593220d3e583fdc44dd019f55b5e090bff3
  licence: Apache-2.0
  citation: 10x Genomics, pbmc_10k_protein_v3
  folder: datasets
  files:
    10XPBMC_filtered_1000G.H5: 44eba814cf417e3154790c6867405e73825aec986ca7191fdb96ef90a0165bf7
bremsc:
  repository: tarot0410/BREMSC
  commit: d5b89c26c9b25f3df3ebdcec2372ba108a100638
  licence: GPL-3
  citation: Wang et al. (2020)
  folder: data/RealData
  files:
    10X10k/Protein.csv: dc5df5d1a0a1119aba164cd2633417d9b015d806d6775241eba05ebd73dd2b94
    10X10k/truth_10X10k.csv: 3ede3f6ca2f4245bb585b3b1afd4d1d9c737bcccb0424e4069979e2a6572e8a9
    InHouse/Protein.rds: ac3bb77a71a172dc79361fc2f154c223f13e009544c6bedf2fe2635773606757
    InHouse/RNA.rds: a6ce2f19771369652059352dd114a14964fc43841497b908fd13b083a9ad11a6
    InHouse/truth_InHouse.csv: a12825dc73ba9dbd11bc5a347feb97ebf9ad0179c0299de3c3ca4f90acbd3616
scmomat:
  repository: PeterZZQ/scMoMaT
  commit: dbd954de4b1be415cdea543baf2856df0fda6992
  licence: MIT
  citation: Chen, Lake and Zhang (2019), GSE126074
  folder: data/real/MOp_5batches
  files:
    GxC1.npz: 44e48e6243954feafe0541f33b6b116093ca1ed4a25fc2f3ca146d89d1ab1bab
    RxC1.npz: 59d6f46dc4e908194bfc859b7773bc666d96ab74d9386b0a8f92d6b29dfcacf7
    genes.txt: 9d722d1d281f5ff152dc8a1fb257fec883b8aa28ea3f4f79783d0595dd8b4833
    meta_c1.csv: 05ea13be8042f66ee51516ccf9fd28ca43972498a69748a9e89b5b1ca280b037
    regions.txt: d77319b1ad8a51af2c97ffa5d23d5458e95356b1926e9ae4e0ab821cc7e492a3
scmdcl:
  repository: ubuntu1024/scMDCL
  commit: ad6f454d7423010b9a3dc9c40d045feab3f6122a
  licence: none stated
  citation: 10x Genomics, pbmc_granulocyte_sorted_10k
  folder: input/PBMC-10k
  files:
    ATAC_fea.npy: ae55217f7291b63522a2a029ef89dd6053086a1f162c99d3b7798d1e09cf7327
    RNA_fea.npy: 50e84f7b929d4cd9ebbbb35492a48d441f2c148df2ce6da6990d99c1a6afcd52
    label.npy: dd1dae6ec03650f85d6c98f1f32b4979067e60bcc1e6da9d99d2da604d1a1d29
scvaeit:
  repository: jaydu1/scVAEIT
  commit: 5103235696b7c662fd54e1a6864c0c5cabd687ad
  licence: MIT
  citation: Peterson et al. (2017)
  folder: Reproducibility materials/data/REAPseq
  files:
    GSM2685238_mRNA_2_PBMCs_matrix.txt.gz: e18f73fd4cef8ff1c04bea0888f032d71697d2d2562322082982681d013d36e5
    GSM2685239_mRNA_3_PBMCs_matrix.txt.gz: c45ccb45a50d8ee60e3b1a5360f1ac3525ec506ae179260884e185f514b7b161
    GSM2685243_protein_2_PBMCs_matrix.txt.gz: 8fad104828b9488f4f7d4822744f4cf570807d10f5c2231ab5b33c73d5afe9a4
    GSM2685244_protein_3_PBMCs_matrix.txt.gz: 48d9bd30b36a4f7da399f233355f4104f9236b71b78d052c02252f94a10578af
midas:
  repository: labomics/midas
  commit: 5f0f57973bd6bea6f9ed034fffb4d9b3aa703777
  licence: MIT-style
  citation: Hao et al. (2021), GSE164378
  folder: src/scmidas/data
  files:
    quickstart_pbmc_mosaic.h5mu: ba7e65819b77dca7cae0473043893a471920e25a07ee08bc91b3eb9fcc2e1cdd
citefuse:
  repository: SydneyBioX/CiteFuse
  commit: b6075864d8930967946022fdfbbf57a6a120061f
  licence: GPL-3
  citation: Mimitou et al. (2019), GSE126310
  folder: data
  files:
    CITEseq_example.rda: ff1063648dcef1220bfc0575dd107892e3d1af5017d441f2e5dcfb7dc7693ee6
