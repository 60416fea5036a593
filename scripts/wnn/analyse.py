from demarcate.workflow.step import step

from demarcate.analysis.cell_markers import cluster_pair_markers, marker_table, markers_by_modality
from demarcate.analysis.cells import cluster_table
from demarcate.analysis.groups.content import cell_type_table, cell_types_in
from demarcate.analysis.groups.quality import with_cautions
from demarcate.core.parallel import side_by_side
from demarcate.io.bundle import read_bundle, write_bundle
from demarcate.io.multimodal.cells import load_cells
from demarcate.io.tables import write_table
from demarcate.methods.wnn.embed import Graph

with step(snakemake) as job:
    labelled, graph = read_bundle(job.input.labelled)["cells"], Graph(**read_bundle(job.input.graph))
    cells, has_features = load_cells(job.input.cells), job.settings.features != "X"
    found = side_by_side(
        markers=lambda: (
            markers_by_modality(cells, labelled["cluster"].array, job.seed) if has_features else {}
        ),
        layout=lambda: graph.layout(job.seed),
    )
    tables = {
        "clusters": cluster_table(labelled),
        "modalities": graph.trust,
        "cell_types": cell_type_table(
            labelled["cluster"].array, cell_types_in(cells.obs, job.settings.cell_types), "cluster"
        ),
        "markers": marker_table(found["markers"]),
        "markers_versus": cluster_pair_markers(
            cells, labelled["cluster"].array, job.settings.versus, job.seed
        ),
    }
    tables = with_cautions(
        tables, read_bundle(job.input.labelled, "uns")["uns"]["cluster_groups"]["quality"], "cluster"
    )
    for name, table in (tables | read_bundle(job.input.overview, "qc_cells", "qc_features")).items():
        write_table(table, getattr(job.output, name))
    write_bundle(job.output.analysed, tables=tables, **found)
