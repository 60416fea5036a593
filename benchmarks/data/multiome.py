"""Cells with several modalities, and what Seurat makes of them."""

import subprocess
import tempfile
import warnings
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.io
from anndata import AnnData
from mudata import MuData
from scipy import sparse

from benchmarks.bench import peer_bin
from benchmarks.data.formats import (
    Origins,
    copy,
    counts,
    counts_from_r,
    new,
    write_10x,
    write_labels,
    write_text,
)

Modalities = dict[str, AnnData | np.ndarray]
"""Counts, or ready embeddings."""


def convert(origins: Origins, out: Path) -> None:
    for file in origins["scvaeit"].glob("GSM*.gz"):
        copy(file, out / "reap_pbmc" / file.name)
    copy(origins["midas"] / "quickstart_pbmc_mosaic.h5mu", out / "hao_pbmc_mosaic/hao_pbmc_mosaic.h5mu")
    for name, write in SETS.items():
        ask_seurat(write(origins, out / name), out / name / "seurat_wnn.npz")


def pbmc10k(origins: Origins, folder: Path) -> Modalities:
    """The RNA comes without names, for just the cells whose type is known."""
    source = origins["bremsc"] / "10X10k"
    truth = pd.read_csv(source / "truth_10X10k.csv").query("trueType != 'unknown'")
    proteins = pd.read_csv(source / "Protein.csv", index_col=0).T.loc[truth["Barcode"]]
    with h5py.File(origins["scmdc"] / "10XPBMC_filtered_1000G.H5") as file:
        if not np.array_equal(file["X2"], proteins):
            raise ValueError("The two origins of pbmc10k_cite do not hold the same cells in the same order.")
        rna = counts(file["X1"][:], proteins.index, [f"gene{n + 1:04}" for n in range(file["X1"].shape[1])])
    parts = {"rna": rna, "prot": counts(proteins.to_numpy(), proteins.index, proteins.columns)}
    MuData(parts).write(new(folder / "pbmc10k_cite.h5mu"), compression="gzip")
    write_labels(folder / "labels.tsv.gz", truth["Barcode"], label=truth["trueType"])
    return parts


def pbmc1k(origins: Origins, folder: Path) -> Modalities:
    source = origins["bremsc"] / "InHouse"
    with warnings.catch_warnings():
        # As in Cell Ranger's files, some genes share a name.
        warnings.filterwarnings("ignore", "Variable names are not unique")
        rna, proteins = (counts_from_r(source / name) for name in ("RNA.rds", "Protein.rds"))
        both = anndata.concat([rna, proteins], axis="var")
    kinds = np.repeat(["Gene Expression", "Antibody Capture"], [rna.n_vars, proteins.n_vars])
    write_10x(folder / "filtered_feature_bc_matrix.h5", both, both.var_names, kinds)
    truth = pd.read_csv(source / "truth_InHouse.csv", index_col="Barcode")["trueType"]
    write_labels(folder / "labels.tsv.gz", both.obs_names, label=truth[both.obs_names])
    return {"rna": rna, "prot": proteins}


def snare(origins: Origins, folder: Path) -> Modalities:
    source = origins["scmomat"]
    cells = pd.read_csv(source / "meta_c1.csv", index_col=0)
    genes, regions = ((source / name).read_text().split() for name in ("genes.txt", "regions.txt"))
    peaks = ["{}:{}-{}".format(*region.rsplit("_", 2)) for region in regions]
    parts = {
        "rna": counts(sparse.load_npz(source / "GxC1.npz").T, cells.index, genes),
        "atac": counts(sparse.load_npz(source / "RxC1.npz").T, cells.index, peaks),
    }
    MuData(parts).write(new(folder / "snare_cortex.h5mu"), compression="gzip")
    columns = {"label": cells["Ident"], "label_coarse": cells["cluster (remapped)"], "batch": cells["Batch"]}
    write_labels(folder / "labels.tsv.gz", cells.index, **columns)
    return parts


def multiome_embeddings(origins: Origins, folder: Path) -> Modalities:
    source = origins["scmdcl"]
    rna, atac = (np.load(source / f"{name}_fea.npy")[:, :30].astype(np.float16) for name in ("RNA", "ATAC"))
    np.savez_compressed(new(folder / "embeddings.npz"), rna_pca=rna, atac_lsi=atac)
    labels = [f"type{number:02}" for number in np.load(source / "label.npy")]
    write_labels(folder / "labels.tsv.gz", [f"cell{n + 1:05}" for n in range(len(labels))], label=labels)
    return {"rna": rna, "atac": atac[:, 1:]}


def eccite(origins: Origins, folder: Path) -> Modalities:
    source, parts = origins["citefuse"] / "CITEseq_example.rda", {}
    for modality, name in (("rna", "RNA"), ("prot", "ADT"), ("hto", "HTO")):
        parts[modality] = counts_from_r(source, f"CITEseq_example${name}")
        write_text(parts[modality].to_df().T, folder / f"{name}.csv.gz", index=True)
    return parts


SETS = {
    "pbmc10k_cite": pbmc10k,
    "pbmc1k_cite": pbmc1k,
    "snare_cortex": snare,
    "pbmc10k_multiome_emb": multiome_embeddings,
    "formats/eccite_csv": eccite,
}


def ask_seurat(parts: Modalities, path: Path) -> None:
    """Store Seurat's embeddings, and its weights, neighbours and clusters under each kind of search."""
    # Peak counts serve only to compare defaults with defaults.
    searches = ["annoy"] if isinstance(parts.get("atac"), AnnData) else ["annoy", "exact"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for modality, part in parts.items():
            if isinstance(part, AnnData):
                scipy.io.mmwrite(folder / f"{modality}.mtx", part.X.T)
            else:
                np.savetxt(folder / f"emb_{modality}.txt", part)
        script = Path(__file__).with_name("seurat_wnn.R")
        command = [peer_bin("seurat") / "Rscript", script, ",".join(parts), *searches]
        subprocess.check_call(command, cwd=folder)
        found = {f"emb_{one}": np.loadtxt(folder / f"emb_{one}.txt", np.float16) for one in parts}
        for search in searches:
            for what, kind in (("weights", np.float32), ("nn", int), ("clusters", int)):
                found[f"{search}_{what}"] = np.loadtxt(folder / f"{search}_{what}.txt", kind)
    np.savez_compressed(path, **found)
