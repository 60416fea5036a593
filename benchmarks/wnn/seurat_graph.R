# As graph_in_python.py, with Seurat's defaults: seurat_graph.R N_CELLS SEED
suppressMessages(library(Seurat))
n <- as.integer(commandArgs(TRUE)[1])
names <- paste0("c", seq_len(n))
counts <- as(matrix(1, 2, n, dimnames = list(c("a", "b"), names)), "CsparseMatrix")
cells <- CreateSeuratObject(counts, assay = "RNA")
cells[["PROT"]] <- CreateAssayObject(counts)
dims <- list()
for (name in c("rna", "prot")) {
  values <- matrix(readBin(name, "double", file.size(name) / 8), nrow = n, byrow = TRUE)
  key <- paste0(name, "pc_")
  dimnames(values) <- list(names, paste0(key, seq_len(ncol(values))))
  cells[[paste0(name, ".pca")]] <- CreateDimReducObject(values, key = key, assay = toupper(name))
  dims <- c(dims, list(seq_len(ncol(values))))
}
took <- system.time(
  cells <- FindMultiModalNeighbors(cells, list("rna.pca", "prot.pca"), dims, verbose = FALSE)
)
writeBin(as.integer(t(Indices(cells[["weighted.nn"]])) - 1), "neighbours")
cat(took[["user.self"]] + took[["sys.self"]], "\n")
