from demarcate.workflow.step import step

from demarcate.analysis.cells import label_clusters
from demarcate.analysis.groups.quality import group_tables
from demarcate.io.bundle import write_bundle
from demarcate.io.multimodal.truth import read_clusters
from demarcate.io.quality import per_row_table
from demarcate.io.tables import write_table
from demarcate.io.viewers import write_viewer_tables
from demarcate.workflow.names import remembering_names

with step(snakemake) as job:
    found = read_clusters(job.samples, job.files)
    with remembering_names(found, "cluster", job.settings, job.output.table.parent):
        label_clusters(found, job.settings, job.seed, joint=len(set(job.files.values())) == 1)
    table = per_row_table(found.obs[["sample", "id", "cluster"]], found, "cluster")
    write_table(table[table["cluster"].notna()], job.output.table)
    write_table(group_tables({}, found, "cluster")["quality"], job.output.quality)
    write_viewer_tables(job.output.loupe, found.obs, "cluster")
    write_bundle(job.output.labelled, cells=found.obs.reset_index(drop=True), uns=dict(found.uns))
