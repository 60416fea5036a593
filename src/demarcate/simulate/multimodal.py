"""CITE-seq of blood cells in which each modality sees something that the other misses."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from demarcate.io.counts.tenx_h5 import write_10x_h5
from demarcate.io.tables import write_table

# Share, programme of genes and antibodies. T cells differ little in RNA, and two pairs not at all in protein.
CELL_TYPES = {
    "CD4 T": (0.24, "T", ("CD3", "CD4", "CD45RA")),
    "CD8 T": (0.16, "T", ("CD3", "CD8", "CD45RA")),
    "Treg": (0.06, "T", ("CD3", "CD4", "CD25")),
    "NK": (0.10, "NK", ("CD56", "CD16", "CD45RA")),
    "Naive B": (0.10, "naive B", ("CD19", "CD45RA")),
    "Memory B": (0.07, "memory B", ("CD19", "CD45RA")),
    "Monocyte": (0.20, "monocyte", ("CD14", "CD11c")),
    "Dendritic": (0.07, "dendritic", ("CD14", "CD11c")),
    "Platelet": (0.07, "platelet", ()),
}
USUAL_TYPES = tuple(name for name in CELL_TYPES if name != "Platelet")
ANTIBODIES = ("CD3", "CD4", "CD8", "CD25", "CD45RA", "CD56", "CD16", "CD19", "CD14", "CD11c")
_CONTROLS = ("IgG1_control", "Hashtag1", "Hashtag2", "Hashtag3")
_GRADIENTS = 6
_CELLS_PER_BLOCK = 5000


def simulate_cite_seq(
    n_cells: int,
    *,
    n_genes: int = 1000,
    depth: float = 700,
    types: Sequence[str] = USUAL_TYPES,
    batch_effect: float = 0,
    seed: int = 0,
    run: int = 0,
) -> AnnData:
    """Counts as Cell Ranger gives them, with the truth in `obs["label"]`.

    `seed` sets the biology, and `run` draws other cells, and another batch effect, from it.
    """
    biology, rng = np.random.default_rng(seed), np.random.default_rng([seed, run + 1])
    base = biology.normal(0, 1, n_genes)
    programmes = {
        programme: base + 1.8 * (biology.random(n_genes) < 0.05)
        for programme in dict.fromkeys(programme for _, programme, _ in CELL_TYPES.values())
    }
    gradients = (
        0.5 * biology.normal(size=(_GRADIENTS, n_genes)) * (biology.random((_GRADIENTS, n_genes)) < 0.1)
    )
    own_genes = {name: 1.2 * (biology.random(n_genes) < 0.02) for name in CELL_TYPES}
    shares, programme_of, bound = zip(*(CELL_TYPES[name] for name in types), strict=True)
    genes = np.array(
        [programmes[programme] + own_genes[name] for name, programme in zip(types, programme_of, strict=True)]
    )
    genes += rng.normal(0, batch_effect, n_genes)
    proteins = np.log([[120 if name in own else 8 for name in (*ANTIBODIES, *_CONTROLS)] for own in bound])
    proteins += rng.normal(0, batch_effect, proteins.shape[1])
    codes = rng.choice(len(types), n_cells, p=np.array(shares) / sum(shares))
    blocks = []
    for block in np.array_split(codes, -(-n_cells // _CELLS_PER_BLOCK)):
        rates = np.exp(genes[block] + rng.normal(size=(len(block), _GRADIENTS)) @ gradients)
        rates *= depth * rng.lognormal(0, 0.3, (len(block), 1)) / rates.sum(axis=1, keepdims=True)
        levels = proteins[block] + rng.normal(0, 0.35, (len(block), proteins.shape[1]))
        levels[np.arange(len(block)), -rng.integers(1, 4, len(block))] += 4
        counts = rng.poisson(np.hstack([rates, np.exp(levels + rng.normal(0, 0.3, (len(block), 1)))]))
        blocks.append(sparse.csr_matrix(counts, dtype=np.float32))
    names = [f"GENE{number + 1}" for number in range(n_genes)] + [*ANTIBODIES, *_CONTROLS]
    var = pd.DataFrame({"gene_ids": [f"SIM{number:07}" for number in range(len(names))]}, index=names)
    var["feature_types"] = np.where(np.arange(len(names)) < n_genes, "Gene Expression", "Antibody Capture")
    obs = pd.DataFrame({"label": pd.Categorical.from_codes(codes, types)}, index=_barcodes(n_cells, rng))
    return AnnData(sparse.vstack(blocks, format="csr"), obs=obs, var=var)


def _barcodes(n_cells: int, rng: np.random.Generator) -> list[str]:
    digits = np.sort(rng.choice(4**16, n_cells, replace=False))[:, None] >> np.arange(30, -1, -2) & 3
    return [f"{code}-1" for code in np.array(list("ACGT"))[digits].view("U16").ravel()]


def write_sample(cells: AnnData, folder: Path, name: str) -> None:
    """<name>.h5 and <name>.labels.tsv"""
    folder.mkdir(parents=True, exist_ok=True)
    write_10x_h5(cells, folder / f"{name}.h5")
    write_table(cells.obs.rename_axis("barcode").reset_index(), folder / f"{name}.labels.tsv")


def write_demo(folder: Path, seed: int) -> None:
    """Two donors, and a query that has no antibodies and a cell type that they lack."""
    for run, name in enumerate(("donor_1", "donor_2")):
        write_sample(simulate_cite_seq(1500, batch_effect=0.25, seed=seed, run=run), folder, name)
    query = simulate_cite_seq(1000, types=tuple(CELL_TYPES), batch_effect=0.25, seed=seed, run=2)
    write_sample(query[:, query.var["feature_types"] == "Gene Expression"].copy(), folder, "query")
