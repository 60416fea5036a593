# The paper's experiments. Analyses that differ only in MinPts share one matrix of distances.
datasets:
  sweeps:
    samples:
      - sample: chr19_50kb
        path: ${DEMARCATE_DATA}/hic/real/GM12878_chr19_50kb_KR.hg38.dense.txt.gz
    peaks:
      CTCF: {path: "${DEMARCATE_DATA}/hic/peaks/GM12878_CTCF.chr19.hg38.bed.gz"}
    analyses:
      default: {method: atlantic}
      min_pts_3: {method: atlantic, preset: paper, min_pts: 3}
      min_pts_4: {method: atlantic, preset: paper, min_pts: 4}
      min_pts_5: {method: atlantic, preset: paper, min_pts: 5}
      min_pts_6: {method: atlantic, preset: paper, min_pts: 6}
      min_pts_7: {method: atlantic, preset: paper, min_pts: 7}
      min_pts_8: {method: atlantic, preset: paper, min_pts: 8}
      min_pts_9: {method: atlantic, preset: paper, min_pts: 9}
      min_pts_10: {method: atlantic, preset: paper, min_pts: 10}
      min_pts_11: {method: atlantic, preset: paper, min_pts: 11}
      min_pts_12: {method: atlantic, preset: paper, min_pts: 12}
      min_pts_13: {method: atlantic, preset: paper, min_pts: 13}
      min_pts_14: {method: atlantic, preset: paper, min_pts: 14}
      euclidean: {method: atlantic, preset: paper, distance: euclidean}
      chebyshev: {method: atlantic, preset: paper, distance: chebyshev}
      cosine: {method: atlantic, preset: paper, distance: cosine}
      paper_refined: {method: atlantic, preset: paper, refine: true}
  noise:
    samples:
      - {sample: forcato_noise4}
      - {sample: forcato_noise8}
      - {sample: forcato_noise12}
      - {sample: forcato_noise16}
      - {sample: forcato_noise20}
    path: ${DEMARCATE_DATA}/hic/simulated/{sample}_sim1.cool
    labels: ${DEMARCATE_DATA}/hic/simulated/{sample}_sim1.true_tads.bed
    analyses:
      default: {method: atlantic}
      paper: {method: atlantic, preset: paper}
