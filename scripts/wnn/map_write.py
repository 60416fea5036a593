from demarcate.workflow.step import step

from anndata import read_h5ad

from demarcate.analysis.mapped_cells import stack_mapped
from demarcate.io.quality import QUALITY
from demarcate.io.tables import write_table
from demarcate.io.viewers import write_viewer_tables

with step(snakemake) as job:
    result = stack_mapped([read_h5ad(path) for path in job.input.mapped])
    obs, proteins = result.obs, result.obsm["imputed_proteins"]
    cells = obs.filter(["sample", "id", "label", "score", *QUALITY, "label_left_out"])
    write_table(cells.rename(columns={"label_left_out": "left_out"}), job.output.table)
    write_viewer_tables(job.output.loupe, obs[["sample", "id", "label", "score"]], "label")
    write_table(
        obs[["sample", "id"]].join(proteins).head(len(obs) if proteins.size else 0), job.output.proteins
    )
