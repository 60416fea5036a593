"""The file that each step hands to the next: the spots, their positions, and what the step computed."""

from pathlib import Path
from typing import Any

import anndata
from anndata import AnnData

from demarcate.core.rows import Features
from demarcate.io.spatial.facts import FACTS_KEY
from demarcate.io.spatial.write import write_h5ad
from demarcate.workflow.chains.domains.handover import EVIDENCE, write_domains

_FILE = "spots.h5ad"


def write_spots(folder: Path, adata: AnnData, **features: Features) -> None:
    spots = AnnData(
        obs=adata.obs.filter(["sample", "slice", "used_image"]),
        obsm={"spatial": adata.obsm["spatial"], **features},
        uns={FACTS_KEY: adata.uns[FACTS_KEY]},
    )
    write_h5ad(spots, folder / _FILE)


def read_spots(folder: Path) -> AnnData:
    return anndata.read_h5ad(folder / _FILE)


def write_clustered(folder: Path, spots: AnnData, found: tuple[Any, ...], embedding: str) -> None:
    """`found` is a `Clustered`. Importing that would make every step rerun when the clustering changes."""
    spots.obs["domain"], spots.obs["confidence"], evidence = found
    if evidence is not None:
        spots.uns[EVIDENCE] = evidence
    write_domains(folder, spots, embedding=embedding, obs=list(spots.obs.filter(["used_image"])))
