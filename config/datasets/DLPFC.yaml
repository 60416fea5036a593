description: "Human dorsolateral prefrontal cortex, 12 Visium sections of 3 donors, with the layers that the authors drew."
citation: "Maynard et al., Nat Neurosci 24:425 (2021)"
download_size: about 200 MB
samples:
  - {sample: "151507", patient: Br5292, n_domains: 7}
  - {sample: "151508", patient: Br5292, n_domains: 7}
  - {sample: "151509", patient: Br5292, n_domains: 7}
  - {sample: "151510", patient: Br5292, n_domains: 7}
  - {sample: "151669", patient: Br5595, n_domains: 5}
  - {sample: "151670", patient: Br5595, n_domains: 5}
  - {sample: "151671", patient: Br5595, n_domains: 5}
  - {sample: "151672", patient: Br5595, n_domains: 5}
  - {sample: "151673", patient: Br8100, n_domains: 7}
  - {sample: "151674", patient: Br8100, n_domains: 7}
  - {sample: "151675", patient: Br8100, n_domains: 7}
  - {sample: "151676", patient: Br8100, n_domains: 7}
path: "{sample}"
labels: "{sample}/metadata.tsv"
label_column: layer_guess
analyses:
  stconvm: {joint: false}
  mender: {joint: false}
downloads:
  - path: 151507/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151507_filtered_feature_bc_matrix.h5
  - path: 151507/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151507_tissue_hires_image.png
  - path: 151507/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151507/tissue_positions_list.txt
    checksum: md5:4ba80c8030a4aceb33a2377f0ee06a9c
  - path: 151507/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151507/scalefactors_json.json
    checksum: md5:ab627270b98e8c9a36ff4c1fd74a1e2b
  - path: 151507/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151507/metadata.tsv
    checksum: md5:24c400bc301bccd2ebee8e04008275f1
  - path: 151508/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151508_filtered_feature_bc_matrix.h5
  - path: 151508/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151508_tissue_hires_image.png
  - path: 151508/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151508/tissue_positions_list.txt
    checksum: md5:017d774a29a6fe4f044e8c1d614e6430
  - path: 151508/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151508/scalefactors_json.json
    checksum: md5:a582a51f1904d9ffc33a0dcb09025184
  - path: 151508/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151508/metadata.tsv
    checksum: md5:542e60a6708010db5ecde92e3e53bdcb
  - path: 151509/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151509_filtered_feature_bc_matrix.h5
  - path: 151509/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151509_tissue_hires_image.png
  - path: 151509/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151509/tissue_positions_list.txt
    checksum: md5:d7c14fac347724efb30030d7a188c7fd
  - path: 151509/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151509/scalefactors_json.json
    checksum: md5:33987263b259e2be1131d09e6c3333ed
  - path: 151509/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151509/metadata.tsv
    checksum: md5:717bf93d4890922ec1eaaa81b3e0d95d
  - path: 151510/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151510_filtered_feature_bc_matrix.h5
  - path: 151510/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151510_tissue_hires_image.png
  - path: 151510/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151510/tissue_positions_list.txt
    checksum: md5:41c61d7b552fad9597cc8e5428f1693e
  - path: 151510/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151510/scalefactors_json.json
    checksum: md5:786661f8719104ff8cd564f869498341
  - path: 151510/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151510/metadata.tsv
    checksum: md5:ecfeac09479c655215771d56f2d8b9e9
  - path: 151669/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151669_filtered_feature_bc_matrix.h5
  - path: 151669/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151669_tissue_hires_image.png
  - path: 151669/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151669/tissue_positions_list.txt
    checksum: md5:080f71fc8c3c242072c7a3039d3556cd
  - path: 151669/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151669/scalefactors_json.json
    checksum: md5:4c75acba6042a294abbdbd72f8623326
  - path: 151669/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151669/metadata.tsv
    checksum: md5:aa9b4f203eba7b93504bcf4632ea2f7b
  - path: 151670/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151670_filtered_feature_bc_matrix.h5
  - path: 151670/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151670_tissue_hires_image.png
  - path: 151670/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151670/tissue_positions_list.txt
    checksum: md5:6d518af3d6e15455d051b5686ea11c79
  - path: 151670/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151670/scalefactors_json.json
    checksum: md5:7f75c3aac064af0f3c82f60b013e0a70
  - path: 151670/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151670/metadata.tsv
    checksum: md5:32daa32fef22a3b832a4d81ec4e18788
  - path: 151671/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151671_filtered_feature_bc_matrix.h5
  - path: 151671/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151671_tissue_hires_image.png
  - path: 151671/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151671/tissue_positions_list.txt
    checksum: md5:039f6903f1e4c56602c622c6c63401ed
  - path: 151671/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151671/scalefactors_json.json
    checksum: md5:0c267efc7e0ed1f3837646af20bc0dd6
  - path: 151671/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151671/metadata.tsv
    checksum: md5:6bc59b97c28c7f41d7257c205fbc2cfd
  - path: 151672/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151672_filtered_feature_bc_matrix.h5
  - path: 151672/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151672_tissue_hires_image.png
  - path: 151672/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151672/tissue_positions_list.txt
    checksum: md5:a7e61d3c9ff3d932bdc80cf1d4cd10d5
  - path: 151672/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151672/scalefactors_json.json
    checksum: md5:81845d85a4a371929e2e26132b086571
  - path: 151672/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151672/metadata.tsv
    checksum: md5:6790eaa9ab289e6ff3ff24554b995ea5
  - path: 151673/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151673_filtered_feature_bc_matrix.h5
  - path: 151673/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151673_tissue_hires_image.png
  - path: 151673/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151673/tissue_positions_list.txt
    checksum: md5:ebdbef1acb06109f9137821c6ebc45ba
  - path: 151673/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151673/scalefactors_json.json
    checksum: md5:56419f32df2b4b0ca51677e784cdfcd3
  - path: 151673/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151673/metadata.tsv
    checksum: md5:fb3c0746492ef1c5e44e6c72325bc87b
  - path: 151674/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151674_filtered_feature_bc_matrix.h5
  - path: 151674/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151674_tissue_hires_image.png
  - path: 151674/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151674/tissue_positions_list.txt
    checksum: md5:1884dcb3bc2ae6409e8d5b3f64021dcb
  - path: 151674/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151674/scalefactors_json.json
    checksum: md5:ade478677745487f0030a616bfbd9495
  - path: 151674/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151674/metadata.tsv
    checksum: md5:1a01147e5dd50b657070405cd4e05be0
  - path: 151675/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151675_filtered_feature_bc_matrix.h5
  - path: 151675/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151675_tissue_hires_image.png
  - path: 151675/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151675/tissue_positions_list.txt
    checksum: md5:da015973f283401695be820a084ad375
  - path: 151675/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151675/scalefactors_json.json
    checksum: md5:6764c1eb666869f4fb1fa581776c6083
  - path: 151675/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151675/metadata.tsv
    checksum: md5:f350e53a97823a91f4704825c48f1fda
  - path: 151676/filtered_feature_bc_matrix.h5
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/h5/151676_filtered_feature_bc_matrix.h5
  - path: 151676/spatial/tissue_hires_image.png
    url: https://spatial-dlpfc.s3.us-east-2.amazonaws.com/images/151676_tissue_hires_image.png
  - path: 151676/spatial/tissue_positions_list.csv
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151676/tissue_positions_list.txt
    checksum: md5:8c44f3f6a470ae162a2fe872005bc68d
  - path: 151676/spatial/scalefactors_json.json
    url: https://raw.githubusercontent.com/LieberInstitute/HumanPilot/044446d6bd8fc154aa74f7be62ec67effb1ec376/10X/151676/scalefactors_json.json
    checksum: md5:6e4879fe5d3a431b656c017ffd721cf7
  - path: 151676/metadata.tsv
    url: https://raw.githubusercontent.com/JinmiaoChenLab/SEDR_analyses/00084465fa72cfccf54cee0d5b914cdadaee9961/data/DLPFC/151676/metadata.tsv
    checksum: md5:979d844791190692409118177b7d539f
