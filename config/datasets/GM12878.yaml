description: "In situ Hi-C of the GM12878 cell line on hg38, with five ChIP sets."
citation: "Rao et al., Cell 159:1665 (2014), as 4DN 4DNFI1UEG1HD; peaks: ENCODE"
download_size: 22.6 GB
samples:
  - {sample: GM12878, path: 4DNFI1UEG1HD.hic, genome: hg38}
peaks:
  CTCF: {path: ENCFF796WRU.bed.gz, genome: hg38}
  RAD21: {path: ENCFF940IMA.bed.gz, genome: hg38}
  SMC3: {path: ENCFF837YJA.bed.gz, genome: hg38}
  H3K4me3: {path: ENCFF188SZS.bed.gz, genome: hg38}
  POLR2A: {path: ENCFF886PSD.bed.gz, genome: hg38}
analyses:
  atlantic: {bin_size: 25000}
downloads:
  - path: ENCFF796WRU.bed.gz
    url: https://www.encodeproject.org/files/ENCFF796WRU/@@download/ENCFF796WRU.bed.gz
  - path: ENCFF940IMA.bed.gz
    url: https://www.encodeproject.org/files/ENCFF940IMA/@@download/ENCFF940IMA.bed.gz
  - path: ENCFF837YJA.bed.gz
    url: https://www.encodeproject.org/files/ENCFF837YJA/@@download/ENCFF837YJA.bed.gz
  - path: ENCFF188SZS.bed.gz
    url: https://www.encodeproject.org/files/ENCFF188SZS/@@download/ENCFF188SZS.bed.gz
  - path: ENCFF886PSD.bed.gz
    url: https://www.encodeproject.org/files/ENCFF886PSD/@@download/ENCFF886PSD.bed.gz
  - path: 4DNFI1UEG1HD.hic
    url: https://4dn-open-data-public.s3.amazonaws.com/fourfront-webprod/wfoutput/a98ca64a-861a-4a8c-92e9-586af457b1fb/4DNFI1UEG1HD.hic
