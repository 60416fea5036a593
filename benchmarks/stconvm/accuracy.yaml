# The labelled sections. Defaults were chosen on 151507, 151669, 151673 and breast alone.
datasets:
  # 200 principal components, which is all that six of these sections have.
  features:
    samples:
      - {sample: "151507", n_domains: 7}
      - {sample: "151509", n_domains: 7}
      - {sample: "151510", n_domains: 7}
      - {sample: "151669", n_domains: 5}
      - {sample: "151670", n_domains: 5}
      - {sample: "151672", n_domains: 5}
      - {sample: "151673", n_domains: 7}
      - {sample: "151674", n_domains: 7}
    path: ${DEMARCATE_DATA}/visium/dlpfc/{sample}/pca200.h5ad
    positions: ${DEMARCATE_DATA}/visium/dlpfc/{sample}/spatial
    labels: ${DEMARCATE_DATA}/visium/dlpfc/{sample}/labels.tsv
    analyses: &from_features
      stconvm: {features: X, joint: false}
      leiden: {features: X, joint: false}
  other_tissues:
    samples:
      - {sample: breast_block_a1, n_domains: 20}
      - {sample: mouse_anterior, n_domains: 52}
    path: ${DEMARCATE_DATA}/visium/{sample}/pca200.h5ad
    positions: ${DEMARCATE_DATA}/visium/{sample}/spatial
    labels: ${DEMARCATE_DATA}/visium/{sample}/labels.tsv
    analyses: *from_features
  counts:
    samples: [{sample: "151673"}, {sample: "151674"}]
    path: ${DEMARCATE_DATA}/visium/dlpfc/{sample}
    labels: ${DEMARCATE_DATA}/visium/dlpfc/{sample}/labels.tsv
    analyses:
      stconvm: {n_domains: 7, joint: false}
      joint: {method: stconvm, n_domains: 7}
      leiden: {n_domains: 7, joint: false}
  her2st:
    samples:
      - {sample: A1, n_domains: 5}
      - {sample: B1, n_domains: 4}
      - {sample: D1, n_domains: 3}
      - {sample: E1, n_domains: 3}
      - {sample: H1, n_domains: 6}
    path: ${DEMARCATE_DATA}/visium/her2st/{sample}/{sample}.tsv.gz
    positions: ${DEMARCATE_DATA}/visium/her2st/{sample}/{sample}_selection.tsv
    labels: ${DEMARCATE_DATA}/visium/her2st/{sample}/labels.tsv
    analyses:
      stconvm: {joint: false}
      leiden: {joint: false}
