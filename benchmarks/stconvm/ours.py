"""From a Space Ranger folder to domains.tsv, as one process: ours.py FOLDER N_DOMAINS SEED."""

import sys
from pathlib import Path

import demarcate
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_spatial

if __name__ == "__main__":
    folder, n_domains, seed = sys.argv[1:]
    adata = read_spatial(Sample(sample="section", path=Path(folder)))
    demarcate.stconvm(adata, n_domains=n_domains, seed=int(seed), denoise=False, device="cpu")
    adata.obs[["id", "stconvm"]].to_csv("domains.tsv", sep="\t", header=False, index=False)
