"""Map one sample onto the reference."""

from typing import Any

from anndata import AnnData

from demarcate.errors import InputError
from demarcate.io.multimodal.read import read_cells
from demarcate.methods.wnn.mapping import map_query
from demarcate.methods.wnn.normalise import protein_levels
from demarcate.methods.wnn.reference import Reference
from demarcate.methods.wnn.results import store_mapped
from demarcate.methods.wnn.settings import MappingSettings
from demarcate.workflow.job import Job


def load_reference(job: Job[Any]) -> Reference:
    """The saved file that the job names, or else that of its last input."""
    if job.files:
        return Reference.load(job.files[0])
    if not (path := job.inputs[-1] / "reference.h5").exists():
        raise InputError(
            f"{job.inputs[-1]} holds no reference, as its cells have no RNA counts. Name another."
        )
    return Reference.load(path)


def run(job: Job[MappingSettings]) -> None:
    [sample] = job.samples
    cells = read_cells(sample)
    rna = cells.modalities[cells.named("rna")]
    mapped = map_query(rna, load_reference(job), job.settings, job.seed, f"Sample {sample.sample}")
    result = AnnData(obs=cells.obs, uns={"n_genes": mapped.n_genes, "n_anchors": mapped.n_anchors})
    store_mapped(result, mapped)
    # The mapping has not seen them; the evaluation compares them with what was imputed.
    if name := cells.first_of("protein"):
        result.obsm["measured_proteins"] = protein_levels(cells.modalities[name])
    result.write_h5ad(job.out / "mapped.h5ad")
