"""Partition the contexts into domains, and learn the reference that `mender_map` applies."""

import anndata
import h5py
import pandas as pd
from anndata import AnnData
from anndata.io import read_elem

from demarcate.methods.mender.cluster import find_nested_domains
from demarcate.methods.mender.reference import held_out_labels, learn_reference, write_reference
from demarcate.methods.mender.settings import MenderSettings
from demarcate.workflow.chains.domains.handover import EVIDENCE, write_domains
from demarcate.workflow.chains.mender.files import CONTEXT, REFERENCE, STATES
from demarcate.workflow.job import Job


def run(job: Job[MenderSettings]) -> None:
    cells = anndata.read_h5ad(job.inputs[0] / STATES)
    with h5py.File(job.inputs[1] / CONTEXT) as file:
        cells.obsm["X_mender"] = read_elem(file["X_mender"])
        cells.uns["mender"] |= read_elem(file["mender"])
    found = find_nested_domains(cells, job.settings, job.seed)
    cells.obs = cells.obs.assign(**{str(name): column.array for name, column in found.items()})
    if job.settings.joint:
        _save_reference(cells, job)
    learned = cells.uns["mender"]
    if "evidence" in learned:
        cells.uns[EVIDENCE] = learned["evidence"]
    cells.uns["mender"] = {key: learned[key] for key in ("rings", "composition", "tree")}
    cells.uns["mender"]["nested"] = pd.DataFrame({"column": found.columns[2:].astype(object)})
    columns = [
        *found.columns,
        *cells.obs.columns.intersection(["mender_state", "held_out_label", "held_out_fold"]),
    ]
    write_domains(job.out, cells, embedding="X_mender", obs=columns, uns=["mender"])


def _save_reference(cells: AnnData, job: Job[MenderSettings]) -> None:
    is_annotated = "annotation" in cells.obs
    labels = cells.obs["annotation" if is_annotated else "domain"].astype("category").array
    reference = learn_reference(cells, labels, job.settings, job.seed)
    write_reference(reference, job.out / REFERENCE, job.provenance)
    if is_annotated and (held_out := held_out_labels(cells, labels, reference, job.seed)):
        cells.obs["held_out_label"], cells.obs["held_out_fold"] = held_out
