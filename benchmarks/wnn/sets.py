"""The public data sets, read as the workflow reads them."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from mudata import MuData

from demarcate.io.multimodal.read import read_multimodal
from demarcate.io.sample import Sample

TUNING = ("pbmc10k_cite", "snare_cortex")
CONFIRMATION = ("pbmc1k_cite", "pbmc10k_multiome_emb", "hao_pbmc_mosaic")
_REAP = {2: ("GSM2685238", "GSM2685243"), 3: ("GSM2685239", "GSM2685244")}


def labelled(data: Path, name: str) -> tuple[MuData, pd.Categorical, dict[str, str]]:
    """The cells, their truth, and the parameters that say what kind of values they hold."""
    if name == "hao_pbmc_mosaic":
        cells = hao(data, "p3_0", "p4_0")
        return cells, pd.Categorical(cells.obs.pop("celltype")), {}
    folder = data / "multiome" / name
    truth = pd.Categorical(pd.read_csv(folder / "labels.tsv.gz", sep="\t", na_values="unknown")["label"])
    if name == "pbmc10k_multiome_emb":
        return as_mudata(stored_embeddings(folder)), truth, {"features": "X"}
    return read_multimodal(Sample(sample=name, path=folder)), truth, {}


def hao(data: Path, *batches: str) -> MuData:
    path = data / "multiome/hao_pbmc_mosaic/hao_pbmc_mosaic.h5mu"
    return read_multimodal(Sample(sample="hao", path=path, where={"batch": batches}))


def reap(data: Path, number: int) -> MuData:
    folder, (rna, protein) = data / "multiome/reap_pbmc", _REAP[number]
    paths = {
        "rna": folder / f"{rna}_mRNA_{number}_PBMCs_matrix.txt.gz",
        "prot": folder / f"{protein}_protein_{number}_PBMCs_matrix.txt.gz",
    }
    return read_multimodal(Sample(sample="reap", modalities=paths))


def stored_embeddings(folder: Path) -> dict[str, np.ndarray]:
    """The very inputs of Seurat's stored outputs."""
    if (folder / "embeddings.npz").exists():
        stored = np.load(folder / "embeddings.npz")
        return {"rna": stored["rna_pca"].astype(float), "atac": stored["atac_lsi"][:, 1:].astype(float)}
    stored = np.load(folder / "seurat_wnn.npz")
    return {key[4:]: stored[key].astype(float) for key in stored if key.startswith("emb_")}


def as_mudata(embeddings: dict[str, np.ndarray]) -> MuData:
    parts = {name: AnnData(values) for name, values in embeddings.items()}
    for name, part in parts.items():
        part.var_names = [f"{name}_{number}" for number in range(part.n_vars)]
    return MuData(parts)
