"""The file in which a cluster step hands its domains to the evaluation."""

from collections.abc import Sequence
from pathlib import Path

import anndata
from anndata import AnnData

from demarcate.io.spatial.write import write_h5ad

_FILE = "domains.h5ad"
EVIDENCE = "domain_evidence"


def write_domains(
    folder: Path,
    adata: AnnData,
    *,
    embedding: str,
    obs: Sequence[str] = (),
    obsm: Sequence[str] = (),
    uns: Sequence[str] = (),
) -> None:
    """Keep `domain`, `confidence`, the embedding, any evidence for the number of domains, and what is named.

    The rows must be those of the samples, in the order in which they were read.
    """
    columns = list(dict.fromkeys(["domain", "confidence", *obs]))
    kept = AnnData(
        obs=adata.obs[columns],
        obsm={key: adata.obsm[key] for key in (embedding, *obsm)},
        uns={key: adata.uns[key] for key in (EVIDENCE, *uns) if key in adata.uns} | {"embedding": embedding},
    )
    write_h5ad(kept, folder / _FILE)


def read_domains(folder: Path) -> AnnData:
    return anndata.read_h5ad(folder / _FILE)
