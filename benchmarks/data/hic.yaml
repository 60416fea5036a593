forcato:
  repository: dmitrymyl/TADselect
  commit: 7b37261de302f670d52e4b09dac75f4b412e9a91
  licence: none stated
  citation: Forcato et al., Nat Methods 14:679 (2017)
  folder: sim_TADs/matrices
  files:
    simHiC_countMatrix_noise12_sim1.txt.gz: c8696ff494cb7a2714a131a0a70fb81a716b6a40e9fd5b3d67590ce689b5c9bb
    simHiC_countMatrix_noise16_sim1.txt.gz: 0076012c11d2e40d39b72427017ca950537c3baa23ebaaf05a3f4e7c00ac31be
    simHiC_countMatrix_noise20_sim1.txt.gz: 5ce69adaec606829da1f6d872a38cd3cc3a6c87921174bf8dc5f92515171c0f0
    simHiC_countMatrix_noise4_sim1.txt.gz: 93a78ffc155f8f21907fe38c8c4ef2adbb902749e05279d02d2d96cf23ef93ba
    simHiC_countMatrix_noise8_sim1.txt.gz: 86776aab82d02228b9b2003b35761ef98af1dc1bad7fa0d239e097d85b79d5c7
forcato_truth:
  repository: dmitrymyl/TADselect
  commit: 2c04170fc430298827bb8797ebd79b8a6051ba88
  licence: none stated
  citation: Forcato et al. (2017)
  folder: sim_TADs/trueTADs
  files:
    simHiC_TADintervals_coords_noise12_sim1.txt: 81363f11e3587090763f8c0f2911f7fd358d41c3688c457b2dd4cd67fa5fb431
    simHiC_TADintervals_coords_noise16_sim1.txt: 1caf542c330b5f8bc4ed1ff92d33cc6e3c8742b694b2d1a27b4a56afa2cdc8fb
    simHiC_TADintervals_coords_noise20_sim1.txt: f2b1811eed57387bd99657734da2492849de4f819260c91d0440459a97a0cba1
    simHiC_TADintervals_coords_noise4_sim1.txt: 13d2a9a2088f713dbc068d1d31d316e0376db252dbf73e7196fdf896cbad843b
    simHiC_TADintervals_coords_noise8_sim1.txt: 5a29018d9334e75d3abf21dbcd1b55b18f036be6ec03a44d2e4d6b6e24884031
hepg2:
  repository: dmitrymyl/TADselect
  commit: 6a4109efff6a1dc111d36a316458c639c14e1402
  licence: none stated
  citation: 'Maps: study not stated; peaks: ENCODE'
  folder: example_data
  files:
    ENCFF329MOF_human_hepg2_CTCF.bed: e2dda020b1d53cdfa6b78b468239d2f4246370d38e4031652c8e8c059ae899b3
    HepG2_NA_NA_1.20000.chr17.cool: 8a8ec763d223c15eafa64dc6809db66cbbe1f146c4541331b107d3a290cddc70
    HepG2_NA_NA_2.20000.chr17.cool: 36adbe8d03db9e557df98837d5b470c86b76af57c5804efee099402e7e74fa3e
spectraltad:
  repository: dozmorovlab/SpectralTAD
  commit: 06a1a7567f869830bebbabaced7e50f777c461c5
  licence: MIT
  citation: Rao et al., Cell 159:1665 (2014)
  folder: data
  files:
    rao_chr20_25_rep.rda: 622c144615003e1fab0bea46eee729680a2cc3835feb52bdec47a0c398553ee7
tadlib:
  repository: XiaoTaoWang/TADLib
  commit: 78640e3efbc7a393a2c918a68db502141e7f9b5b
  licence: GPL-3
  citation: GM12878, MboI
  folder: data
  files:
    GM12878-MboI.hg19.cool: c6b5c26954ba7df3a74f344dc3228d38ff81b3c564b512328eea8ccced90bfae
toast:
  repository: ghaiyan/TOAST
  commit: 19dbfb4f7ef7762bfaa67e91035147b6c568bcef
  licence: none stated
  citation: GM12878, from the ATLANTIC authors' group
  files:
    TOAST-webserver.zip: 1302e71967085b157fa135c964c43044cc7af60c2b072cf53fd7904981bf770c
peaks:
  repository: CSOgroup/TAD-benchmarking-scripts
  commit: 485cbd236a06b642b2225099dfab2457004a170b
  licence: Free Public License 1.0.0
  citation: ENCODE, as used by Zufferey et al. (2018)
  folder: Example_Data
  files:
    CTCF_peaks.bed: 65e6d8e92c99514f4deb00ece2c503a37670e250207dad6957351a7a3b982395
chain:
  repository: hmgu-itg/burden_testing
  commit: 0aa43bc41d59667d56b81ff9a44e630106b87815
  licence: none stated
  citation: UCSC Genome Browser
  files:
    hg19ToHg38.over.chain: a073d8914233b5542d29761ab8ec4b3815052b13964919c12a1efb2e311fbf39
dcs:
  repository: hjanime/DCS
  commit: 33570353b7812fc0d1fb2744cc34d6e92375b90f
  licence: GPL-2
  citation: Nora et al. (2017), GSE98671
  folder: data
  files:
    hicExpExample.rda: 192817d8a831127ca7c21addd9c19540f77b3dfb8f68117bc2c994477216b4f4
calder:
  repository: CSOgroup/CALDER2
  commit: 0db177299e68159f7ff98c4efa9dd0a4245ee09e
  licence: MIT
  citation: CALDER's calls on Rao et al. (2014)
  folder: inst/extdata
  files:
    hg19_all_sub_compartments.bed: da5be0c7ed77231676fab6721d6981fcb87f74614a46659978720eb04c633fa1
hicdcplus:
  repository: mervesa/HiCDCPlus
  commit: cbc121850a3b32412f2057dd756b6d26d1bf1fc8
  licence: GPL-3
  citation: Rao et al. (2014)
  folder: inst/extdata
  files:
    GSE63525_HMEC_combined_example.hic: 06518f082b914c3a03207bde514104827ad063919c8d752d2c044522364ea1e2
straw:
  repository: igvteam/hic-straw
  commit: 62c4a3ece49b423f0c66bd9536b1aa8e07b487b1
  licence: MIT
  citation: A test file
  folder: test/data
  files:
    test_chr22.hic: 32d3f8448f858d0b4bac2bdb56f190d43eb8447aaf47a8d4bacb1029d5c8f499
hictkpy:
  repository: paulsengroup/hictkpy
  commit: 775e71f65f68442fc8f277b855731e39efcee81f
  licence: MIT
  citation: A test file
  folder: test/data
  files:
    hic_test_file.hic: 3796aeca2a6e7db1500e135a5303ea85f946d6332fcf7571f059542af940ea62
