"""Tissues at single-cell resolution, and cohorts of typed cells."""

import zipfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.spatial import KDTree

from benchmarks.data.formats import Origins, copy, counts, counts_from_r, table_from_r, write_text

_MERFISH = "Tutorial/Unsupervised/MERFISH-Brain_Input"
_LUNG_TYPES = {
    "ck": "tumour",
    "cd8": "CD8 T",
    "cd14": "macrophage",
    "other": "other",
    "cd19": "B",
    "cd4": "CD4 T",
}


def convert(origins: Origins, out: Path) -> None:
    for part in (starmap, baristaseq, osmfish, merfish, spleen, breast_cancer, marrow, colon, lung):
        part(origins, out)


def _write(slices: dict[str, AnnData], path: Path, unit: str, um_per_unit: float) -> None:
    cells = anndata.concat(slices, label="slice")
    cells.obs = cells.obs.astype(str).astype("category")
    cells.obsm["spatial"] = cells.obsm["spatial"].astype(np.float32)
    cells.uns = {"spatial_unit": unit, "um_per_unit": um_per_unit}
    cells.write_h5ad(path, compression="gzip")


def starmap(origins: Origins, out: Path) -> None:
    path, slices = origins["bass"] / "starmap_mpfc.RData", {}
    for number, name in enumerate(("BZ5", "BZ9", "BZ14"), 1):
        cells = counts_from_r(path, f"starmap_cnts[[{number}]]")
        table = table_from_r(path, f"starmap_info[[{number}]]")
        cells.obs_names = f"{name}_" + cells.obs_names
        cells.obs["cell_type"] = table["c"].tolist()
        cells.obs["domain"] = np.array(["L1", "L2/3", "L5", "L6"])[table["z"].astype(int) - 1]
        cells.obsm["spatial"] = table[["x", "y"]].to_numpy()
        slices[name] = cells
    _write(slices, out / "starmap_mpfc.h5ad", "pixel", 0.1)


def baristaseq(origins: Origins, out: Path) -> None:
    slices = {}
    for name in ("Slice_1", "Slice_2", "Slice_3"):
        source = anndata.read_h5ad(origins["dacn"] / f"{name}_removed.h5ad")
        slices[name] = cells = counts(source.X, source.obs_names, source.var_names)
        cells.obs["domain"], cells.obsm["spatial"] = source.obs["layer"].array, source.obsm["spatial"]
    _write(slices, out / "baristaseq_visp.h5ad", "micrometre", 1.0)


def osmfish(origins: Origins, out: Path) -> None:
    with h5py.File(origins["giotto"] / "osmFISH_SScortex_mouse_all_cells.loom") as loom:
        about = {name: values[:] for name, values in loom["col_attrs"].items()}
        cells = counts(loom["matrix"][:].T, np.char.add(b"cell_", about["CellID"]), loom["row_attrs/Gene"])
    cells.obs["cell_type"], cells.obs["domain"] = (
        about["ClusterName"].astype(str),
        about["Region"].astype(str),
    )
    cells.obsm["spatial"] = np.column_stack([about["X"], about["Y"]])
    _write(
        {"osmFISH": cells[cells.obs["domain"] != "Excluded"]}, out / "osmfish_sscortex.h5ad", "pixel", 0.065
    )


def typed_cells(folder: Path) -> pd.DataFrame:
    """CytoCommunity's input, which has a file of types and one of coordinates for each image."""
    images = [
        pd.read_csv(folder / f"{name}_Coordinates.txt", sep="\t", names=["x", "y"]).assign(
            slice=name, cell_type=(folder / f"{name}_CellTypeLabel.txt").read_text().splitlines()
        )
        for name in (folder / "ImageNameList.txt").read_text().split()
    ]
    return pd.concat(images, ignore_index=True).astype({"slice": "category", "cell_type": "category"})


def merfish(origins: Origins, out: Path) -> None:
    table = typed_cells(origins["cytocommunity"] / _MERFISH)
    slices = {}
    for name in ("-0.04", "-0.09", "-0.14", "-0.19", "-0.24"):
        source, typed = origins["benchmarkst"] / name, table[table["slice"] == f"1_{name}"]
        xy = np.load(source / "coordinates.npy")
        obs = pd.DataFrame(
            {
                "cell_type": typed["cell_type"].to_numpy()[KDTree(typed[["x", "y"]]).query(xy)[1]],
                # The checksum has vouched for the pickle.
                "domain": np.load(source / "cell_types.npy", allow_pickle=True),
            },
            (np.arange(len(xy)) + sum(map(len, slices.values()))).astype(str),
        )
        components = np.round(np.load(source / "features.npy")[:, :30] * 64) / 64
        slices[name] = AnnData(obs=obs, obsm={"spatial": xy, "X_pca_per_slice": components})
    _write(slices, out / "merfish_hypothalamus_5slices.h5ad", "micrometre", 1.0)

    table[["animal", "bregma_mm"]] = table["slice"].str.split("_", expand=True)
    kinds = {"animal": "int8", "bregma_mm": "float32", "x": "float32", "y": "float32"}
    table = table.round(1).astype(kinds)[["slice", *kinds, "cell_type"]]
    table.to_parquet(out / "merfish_hypothalamus_181slices.parquet", compression="zstd")


def spleen(origins: Origins, out: Path) -> None:
    with zipfile.ZipFile(origins["cytocommunity"] / "CODEX_SpleenDataset.zip") as archive:
        for name in ("BALBc-1", "BALBc-2"):
            table = pd.read_csv(archive.open(f"CODEX_SpleenDataset/{name}.csv"))
            write_text(table, out / f"codex_spleen_{name}.csv.gz")


def breast_cancer(origins: Origins, out: Path) -> None:
    folder = origins["cytocommunity"] / "Tutorial/Supervised/MIBI-TNBC_Input"
    table = typed_cells(folder).round(1)
    # The source does not name its two classes. Their sizes, 15 and 19, are those of Keren et al.
    table["patient_class"] = table["slice"].map(
        lambda name: ("compartmentalized", "mixed")[int((folder / f"{name}_GraphLabel.txt").read_text())]
    )
    write_text(table[["slice", "patient_class", "cell_type", "x", "y"]], out / "mibi_tnbc_34patients.csv.gz")


def marrow(origins: Origins, out: Path) -> None:
    source, folder = origins["celldega"], out / "vendor/xenium_bone_marrow"
    copy(source / "cell_feature_matrix.h5", folder / "cell_feature_matrix.h5")
    about = source / "Xenium_V1_hBoneMarrow_nondiseased_section_outs_landscape_files/cell_metadata.parquet"
    points = pd.read_parquet(about)["geometry"]
    centroids = pd.DataFrame(np.stack(points), points.index, ["x_px", "y_px"]).round(1)
    write_text(centroids, folder / "centroids.csv.gz", index=True)


def _write_cohort(cells: pd.DataFrame, patients: pd.DataFrame, folder: Path) -> None:
    write_text(cells[["slice", "patient_id", "cell_type", "x", "y"]], folder / "cells.csv.gz")
    write_text(patients.drop_duplicates("patient_id").sort_values("patient_id"), folder / "survival.tsv")


def colon(origins: Origins, out: Path) -> None:
    cells = typed_cells(origins["colon"]).astype({"x": int, "y": int})
    parts = cells["slice"].str.extract(r"reg0*(\d+_.)_P(\d+)_")
    cells["slice"], cells["patient_id"] = parts[0], parts[1]
    names = {"Patient": "patient_id", "OS": "time_months", "OS_Censor": "event", "Group": "group"}
    names |= {"Age": "age", "Sex": "sex", "cp_TNM_Simple": "stage"}
    patients = pd.read_csv(origins["colon_outcomes"] / "CRC_pt_metadata.csv")[list(names)]
    _write_cohort(cells, patients.rename(columns=names).round(2), out / "survival/crc_codex")


def lung(origins: Origins, out: Path) -> None:
    names = {"survival_days": "time_days", "survival_status": "event", "age": "age", "gender": "sex"}
    table = table_from_r(origins["mxfda"] / "lung_df.rda", "lung_df")
    table = table.rename(columns={"patientImage_id": "slice", **names})
    positive = [table[f"phenotype_{marker}"].str.endswith("+").to_numpy(bool) for marker in _LUNG_TYPES]
    table["cell_type"] = np.select(positive, list(_LUNG_TYPES.values()), "unassigned")
    patients = table[["patient_id", *names.values(), "stage"]]
    _write_cohort(table, patients, out / "survival/lung_vectra")
