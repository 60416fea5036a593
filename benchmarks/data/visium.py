"""Sections of spots, with their published labels."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.spatial import KDTree

from benchmarks.data.formats import (
    Origins,
    copy,
    counts,
    counts_from_r,
    new,
    table_from_r,
    write_10x,
    write_labels,
)

DLPFC = ("151507", "151509", "151510", "151669", "151670", "151672", "151673", "151674")
HER2ST = ("A1", "B1", "C2", "D1", "E1", "H1")
_POSITIONS = "spatial/tissue_positions_list.csv"
_COLUMNS = ["barcode", "in_tissue", "array_row", "array_col", "pixel_row", "pixel_col"]


def convert(origins: Origins, out: Path) -> None:
    for part in (dlpfc, dlpfc_counts, breast, mouse_brain, her2st, pancreas, olfactory_bulb, lymph_node):
        part(origins, out)


def spots_at(positions: pd.DataFrame, xy: np.ndarray) -> pd.DataFrame:
    """BenchmarkST keeps no barcodes, so its spots are found by their pixels."""
    distances, rows = KDTree(positions[["pixel_col", "pixel_row"]]).query(xy)
    if distances.max() > 1.5 or len(set(rows)) < len(rows):
        raise ValueError("BenchmarkST's spots do not match the table of positions one to one.")
    return positions.iloc[rows]


def _section(spatial: Path, components: Path, folder: Path) -> pd.Index:
    """Write spatial/ and pca200.h5ad, and give the barcodes of the latter."""
    for file in spatial.glob("[!.]*"):
        copy(file, folder / "spatial" / file.name.replace(".txt", ".csv"))
    positions = pd.read_csv(folder / _POSITIONS, names=_COLUMNS, index_col=0).rename_axis(None)
    spots = spots_at(positions, np.load(components / "coordinates.npy"))
    section = AnnData(np.load(components / "features.npy"), spots[["array_row", "array_col"]].copy())
    section.var_names = [f"PC{number + 1}" for number in range(section.n_vars)]
    section.obsm["spatial"] = spots[["pixel_col", "pixel_row"]].to_numpy()
    section.write_h5ad(folder / "pca200.h5ad")
    return spots.index


def dlpfc(origins: Origins, out: Path) -> None:
    for name in DLPFC:
        _section(origins["humanpilot"] / name, origins["benchmarkst"] / name, out / "dlpfc" / name)
        table = pd.read_csv(origins["sedr"] / "DLPFC" / name / "metadata.tsv", sep="\t")
        write_labels(out / "dlpfc" / name / "labels.tsv", table["barcode"], label=table["layer_guess"])


def dlpfc_counts(origins: Origins, out: Path) -> None:
    symbols = pd.read_csv(origins["paste"] / "rowDataAll.csv", index_col=0)["gene_name"]
    for name in ("151673", "151674"):
        spots = counts_from_r(origins["banksy"] / f"dlpfc{name}.rda", f"dlpfc{name}$expression")
        genes = symbols[symbols.index.isin(spots.var_names)]
        path = out / "dlpfc" / name / "filtered_feature_bc_matrix.h5"
        write_10x(path, spots[:, genes.index], genes, ["Gene Expression"] * len(genes))


def breast(origins: Origins, out: Path) -> None:
    source, folder = origins["sedr"] / "BRCA1", out / "breast_block_a1"
    spatial = source / "V1_Human_Breast_Cancer_Block_A_Section_1/spatial"
    _section(spatial, origins["benchmarkst"] / "section1", folder)
    table = pd.read_csv(source / "metadata.tsv", sep="\t")
    write_labels(
        folder / "labels.tsv", table["ID"], label=table["fine_annot_type"], label_coarse=table["annot_type"]
    )


def mouse_brain(origins: Origins, out: Path) -> None:
    source, folder = origins["benchmarkst"] / "MA", out / "mouse_anterior"
    barcodes = _section(origins["seurat"], source, folder)
    # The checksum has vouched for the pickle.
    write_labels(folder / "labels.tsv", barcodes, label=np.load(source / "cell_types.npy", allow_pickle=True))
    # Seurat's copy differs from the labelled section in ten spots at the edge.
    positions = pd.read_csv(folder / _POSITIONS, names=_COLUMNS)
    positions["in_tissue"] = positions["barcode"].isin(barcodes).astype(int)
    positions.to_csv(folder / _POSITIONS, header=False, index=False)


def _place_names(x: np.ndarray, y: np.ndarray) -> list[str]:
    return [f"{round(one)}x{round(other)}" for one, other in zip(x, y, strict=True)]


def her2st(origins: Origins, out: Path) -> None:
    source = origins["her2st"]
    for name in HER2ST:
        folder = out / "her2st" / name
        for file in (f"ST-cnts/{name}.tsv.gz", f"ST-spotfiles/{name}_selection.tsv"):
            copy(source / file, folder / Path(file).name)
        if name == "C2":
            copy(source / "ST-imgs/C/C2/5714_HE_BT_C2.jpg", folder / "5714_HE_BT_C2.jpg")
            continue
        table = pd.read_csv(source / f"ST-pat/lbl/{name}_labeled_coordinates.tsv", sep="\t").dropna()
        labels = pd.Series(table["label"].to_numpy(), _place_names(table["x"], table["y"]))
        spots = pd.read_csv(folder / f"{name}.tsv.gz", sep="\t", usecols=[0]).iloc[:, 0]
        write_labels(folder / "labels.tsv", spots, label=labels.reindex(spots))


def _write_array(spots: AnnData, domains: pd.Series, path: Path) -> None:
    spots.obs["domain"] = pd.Categorical(domains.reindex(spots.obs_names).tolist())
    spots.obsm["spatial"] = np.array([name.split("x") for name in spots.obs_names], float)
    spots.uns["spatial_unit"] = "array steps of 200 um"
    spots.write_h5ad(new(path), compression="gzip")


def pancreas(origins: Origins, out: Path) -> None:
    spots = counts_from_r(origins["card"] / "spatial_count.RData", "spatial_count")
    regions = table_from_r(origins["card"] / "Figure4A_layer_annote.RData", "layer_manual_PDAC")["Region"]
    _write_array(spots, regions, out / "pdac_a/pdac_a.h5ad")


def olfactory_bulb(origins: Origins, out: Path) -> None:
    path = origins["bnpspace"] / "MOB_sce.RData"
    spots = counts_from_r(path, "attr(attr(attr(sce, 'assays'), 'data'), 'listData')$counts")
    columns = table_from_r(path, "attr(attr(sce, 'colData'), 'listData')")
    spots.obs_names = _place_names(columns["row"], columns["col"])
    _write_array(spots, columns["label"].set_axis(spots.obs_names), out / "olfactory_bulb/rep12.h5ad")


def lymph_node(origins: Origins, out: Path) -> None:
    source = anndata.read_h5ad(origins["spamosaic"] / "s1_adata_adt.h5ad")
    spots = counts(source.X, source.obs_names.str.removeprefix("s1-"), source.var_names)
    spots.obs["domain"] = source.obs["final_annot"].array
    # Visium's spots lie 100 µm apart in a hexagonal grid, whose columns count half steps.
    spots.obsm["spatial"] = source.obsm["spatial"][:, ::-1] * [50, 50 * np.sqrt(3)]
    spots.uns["spatial_unit"] = "um"
    spots.write_h5ad(new(out / "lymph_node_protein/A1.h5ad"), compression="gzip")
