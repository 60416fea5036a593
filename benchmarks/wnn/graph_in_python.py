"""One tool's way from two embeddings to its graphs: graph_in_python.py TOOL N_CELLS SEED.

Reads `rna` and `prot`, writes `neighbours`, and prints the CPU seconds of the tool's own calls.
"""

import sys
import time

import numpy as np

K = 20


def with_demarcate(embeddings, seed):
    from demarcate.methods.wnn.cluster import shared_neighbours
    from demarcate.methods.wnn.embed import build_graph
    from demarcate.methods.wnn.settings import WnnSettings

    start = time.process_time()
    graph = build_graph(embeddings, WnnSettings(), seed)
    shared_neighbours(graph.indices)
    return time.process_time() - start, graph.indices


def with_muon(embeddings, seed):
    import muon
    import scanpy
    from anndata import AnnData
    from scipy import sparse

    data = muon.MuData({name: AnnData(values) for name, values in embeddings.items()})
    start = time.process_time()
    for part in data.mod.values():
        muon.pp.l2norm(part)
        # The default search would spend minutes on compiling, which is no part of muon.
        scanpy.pp.neighbors(part, n_neighbors=K, use_rep="X", transformer="sklearn", random_state=seed)
        # Of many cells scanpy gives a sparse array, which muon 0.2 fails to index.
        part.obsp["distances"] = sparse.csr_matrix(part.obsp["distances"])
    muon.pp.neighbors(data, random_state=seed)
    return time.process_time() - start, _nearest(data.obsp["distances"])


def with_truecell(embeddings, seed):
    from scipy import sparse
    from truecell import multimodal
    from truecell.dimreduc import DimReduc
    from truecell.truecell import create_truecell_object

    names = [f"c{row}" for row in range(len(embeddings["rna"]))]
    cells = create_truecell_object(
        sparse.csc_matrix(np.ones((2, len(names)))), feature_names=["a", "b"], cell_names=names
    )
    for name, values in embeddings.items():
        cells.reductions[name] = DimReduc(values, names, assay_used=name)
    # It keeps only symmetric graphs, so each cell's own neighbours are noted on their way there.
    chosen, unite = [], multimodal._knn_union_graph
    multimodal._knn_union_graph = lambda indices, n: chosen.append(indices) or unite(indices, n)
    start = time.process_time()
    multimodal.find_multi_modal_neighbors(cells, list(embeddings), seed=seed)
    return time.process_time() - start, chosen[0]


def _nearest(distances):
    rows = np.split(np.arange(distances.nnz), distances.indptr[1:-1])
    ranked = (distances.indices[row[distances.data[row].argsort()]] for row in rows)
    return np.array([np.resize(others[others != row], K) for row, others in enumerate(ranked)])


tool, n_cells, seed = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
given = {name: np.fromfile(name).reshape(n_cells, -1) for name in ("rna", "prot")}
seconds, neighbours = {"demarcate": with_demarcate, "muon": with_muon, "truecell": with_truecell}[tool](
    given, seed
)
neighbours.astype(np.int32).tofile("neighbours")
print(seconds)
