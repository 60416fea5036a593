"""Four TCGA cohorts as bags of features with outcomes, published folds, and one slide."""

import io
import tarfile
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import torch
from PIL import Image

from benchmarks.data.formats import Origins, copy, new, write_text

Arrays = dict[str, np.ndarray]
BLOCK, LEAST_BLOCKS = 10, 10
_OUTCOMES = {
    "OS_time": "time_days",
    "OS": "event",
    "age_at_initial_pathologic_diagnosis": "age",
    "gender": "sex",
}


def convert(origins: Origins, out: Path) -> None:
    patients = pd.read_excel(origins["outcomes"] / "TCGA-CDR-SupplementalTableS1.xlsx")
    patients = patients.set_index("bcr_patient_barcode").rename(columns=_OUTCOMES).query("time_days > 0")
    for cancer, origin, read in (
        ("LUSC", "hipt", embeddings),
        ("GBM", "hipt", embeddings),
        ("KIRC", "hipt", embeddings),
        ("BRCA", "maps", blocks),
    ):
        path = new(out / f"cohorts/tcga_{cancer.lower()}_{origin}")
        _cohort(origins[origin], read, patients[patients["type"] == cancer], path)
    _folds(origins["panther"], out / "tables/panther_tcga_folds.tsv.gz")
    copy(origins["histolab"] / "tcga-cr-7395-01a-01-ts1.svs", out / "wsi/tcga-cr-7395-01a-01-ts1.svs")


def embeddings(path: Path) -> Arrays:
    return {"features": torch.load(path, map_location="cpu", weights_only=True).numpy().astype(np.float16)}


def blocks(path: Path) -> Arrays:
    """A map's red is the probability of lymphocytes, its green that of cancer, and its blue is tissue.

    Each block that is at least half tissue is described over its tissue. A map with too few gives nothing.
    """
    pixels = np.asarray(Image.open(path).convert("RGB"))
    rows, columns = (side // BLOCK for side in pixels.shape[:2])
    tiles = pixels[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK, 3).swapaxes(1, 2)
    tiles = tiles.reshape(rows, columns, BLOCK * BLOCK, 3)
    is_kept = (tiles[..., 2] > 127).mean(axis=2) >= 0.5
    if is_kept.sum() < LEAST_BLOCKS:
        return {}
    lymphocytes, cancer, blue = np.moveaxis(tiles[is_kept] / 255, 2, 0)
    tissue = blue > 0.5
    averaged = (cancer, lymphocytes, cancer > 0.5, lymphocytes > 0.5, (cancer > 0.5) & (lymphocytes > 0.5))
    features = [
        tissue.mean(axis=1),
        *(values.mean(axis=1, where=tissue) for values in averaged),
        *(values.std(axis=1, where=tissue) for values in (cancer, lymphocytes)),
    ]
    return {
        "features": np.round(np.column_stack(features).astype(np.float16) * 32) / 32,
        "coords": (np.argwhere(is_kept)[:, ::-1] * BLOCK).astype(np.int16),
    }


def _cohort(source: Path, read: Callable[[Path], Arrays], patients: pd.DataFrame, path: Path) -> None:
    slides = []
    with tarfile.open(f"{path}.tar.gz", "w:gz", compresslevel=6) as archive:
        for file in sorted(source.iterdir()):
            if file.name[:12] not in patients.index or not (arrays := read(file)):
                continue
            with h5py.File(content := io.BytesIO(), "w") as bag:
                bag.update(arrays)
            member = tarfile.TarInfo(f"{path.name}/{file.stem}.h5")
            member.size = len(content.getvalue())
            archive.addfile(member, io.BytesIO(content.getvalue()))
            slides.append((file.stem, file.name[:12], file.name[5:7], len(arrays["features"])))
    table = pd.DataFrame(slides, columns=["slide_id", "patient_id", "site", "n_instances"])
    table = table.join(patients[list(_OUTCOMES.values())].convert_dtypes(), on="patient_id")
    columns = ["slide_id", "patient_id", "time_days", "event", "site", "age", "sex", "n_instances"]
    write_text(table[columns], path.with_suffix(".survival.tsv"))


def _folds(source: Path, path: Path) -> None:
    folds = [
        pd.read_csv(file, usecols=["case_id", "slide_id"]).assign(fold=file.parent.name[-1])
        for file in sorted(source.glob("*/test*.csv"))
    ]
    write_text(pd.concat(folds).rename(columns={"case_id": "patient_id"}), path)
