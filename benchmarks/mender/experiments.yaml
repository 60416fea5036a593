# The paper's sweeps of the radius and the number of rings, and what each of our departures gains.
datasets:
  mpfc:
    samples:
      - {sample: mpfc, path: "${DEMARCATE_DATA}/cells/starmap_mpfc.h5ad", labels: domain, n_domains: 4}
    analyses:
      paper: {method: mender, umap: false, preset: paper}
      radius_5: {method: mender, umap: false, preset: paper, radius: 5}
      radius_10: {method: mender, umap: false, preset: paper, radius: 10}
      radius_20: {method: mender, umap: false, preset: paper, radius: 20}
      radius_30: {method: mender, umap: false, preset: paper, radius: 30}
      rings_1: {method: mender, umap: false, preset: paper, n_rings: 1}
      rings_2: {method: mender, umap: false, preset: paper, n_rings: 2}
      rings_4: {method: mender, umap: false, preset: paper, n_rings: 4}
      rings_8: {method: mender, umap: false, preset: paper, n_rings: 8}
      rings_10: {method: mender, umap: false, preset: paper, n_rings: 10}
      default: {method: mender, umap: false}
      one_set_of_states: {method: mender, umap: false, state_resolutions: [2]}
      rings_apart: {method: mender, umap: false, context: rings}
      leiden: {method: mender, umap: false, clustering: leiden}
      unrefined: {method: mender, umap: false, refine: false}
