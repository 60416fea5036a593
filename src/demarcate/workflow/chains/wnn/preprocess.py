"""Read the samples, screen them and reduce each modality."""

from demarcate.io.multimodal.cells import write_cells
from demarcate.io.multimodal.read import read_cells
from demarcate.io.multimodal.stack import stack_cells
from demarcate.methods.wnn.preprocess import embeddings_of, prepare
from demarcate.methods.wnn.settings import WnnSettings
from demarcate.workflow.chains.wnn.handover import CELLS, save
from demarcate.workflow.job import Job


def run(job: Job[WnnSettings]) -> None:
    prepared = prepare(stack_cells([read_cells(sample) for sample in job.samples]), job.settings, job.seed)
    save(job.out / "embeddings.h5", embeddings_of(prepared.cells))
    save(
        job.out / "screening.h5",
        {"cells": prepared.cell_table, "corrected_batches": prepared.corrected_batches},
    )
    write_cells(prepared.cells.to_mudata(), job.out / CELLS, job.provenance)
