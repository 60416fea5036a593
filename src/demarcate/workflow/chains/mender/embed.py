"""Count the cell states in rings around every cell."""

import anndata
import h5py
from anndata.io import write_elem

from demarcate.methods.mender.embed import add_context
from demarcate.methods.mender.settings import MenderSettings
from demarcate.workflow.chains.mender.files import CONTEXT, STATES
from demarcate.workflow.job import Job


def run(job: Job[MenderSettings]) -> None:
    cells = anndata.read_h5ad(job.inputs[0] / STATES)
    add_context(cells, job.settings, job.seed)
    with (
        h5py.File(job.out / CONTEXT, "w") as file,
        anndata.settings.override(allow_write_nullable_strings=True),
    ):
        write_elem(file, "X_mender", cells.obsm["X_mender"])
        write_elem(file, "mender", {key: cells.uns["mender"][key] for key in ("rings", "contexts")})
