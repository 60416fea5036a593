from demarcate.workflow.step import step

from demarcate.analysis.cell_markers import cluster_markers, cluster_pair_markers
from demarcate.analysis.groups.content import cell_type_table, cell_types_in
from demarcate.analysis.groups.quality import with_cautions
from demarcate.io.bundle import read_bundle, write_bundle
from demarcate.io.multimodal.read import read_cells
from demarcate.io.multimodal.stack import stack_cells
from demarcate.io.tables import write_table

with step(snakemake) as job:
    cells, labelled = stack_cells(list(map(read_cells, job.samples))), read_bundle(job.input.labelled)
    clusters = labelled["cells"]["cluster"].array
    tables = {
        "markers": cluster_markers(cells, clusters, job.seed),
        "markers_versus": cluster_pair_markers(cells, clusters, job.settings.versus, job.seed),
        "cell_types": cell_type_table(clusters, cell_types_in(cells.obs, job.settings.cell_types), "cluster"),
    }
    for name, table in with_cautions(tables, labelled["uns"]["cluster_groups"]["quality"], "cluster").items():
        write_table(table, getattr(job.output, name))
    write_bundle(job.output.analysed, tables=tables)
