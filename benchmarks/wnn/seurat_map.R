# Seurat's WNN reference and mapping. Prints the CPU seconds from the query's counts to its results.
suppressMessages(library(Seurat))
options(future.globals.maxSize = Inf)
counts <- function(file, feature, cell) {
  values <- as(Matrix::readMM(file), "CsparseMatrix")
  dimnames(values) <- list(paste0(feature, seq_len(nrow(values))), paste0(cell, seq_len(ncol(values))))
  values
}
reference <- CreateSeuratObject(counts("reference.mtx", "g", "r"))
reference[["ADT"]] <- CreateAssayObject(counts("proteins.mtx", "p", "r"))
reference$label <- readLines("labels.txt")
reference <- reference |>
  NormalizeData(verbose = FALSE) |>
  FindVariableFeatures(verbose = FALSE) |>
  ScaleData(verbose = FALSE) |>
  RunPCA(npcs = 30, verbose = FALSE) |>
  NormalizeData(assay = "ADT", normalization.method = "CLR", margin = 2, verbose = FALSE) |>
  ScaleData(assay = "ADT", verbose = FALSE) |>
  RunPCA(
    assay = "ADT", features = rownames(reference[["ADT"]]), npcs = 18,
    reduction.name = "apca", reduction.key = "APC_", verbose = FALSE
  ) |>
  FindMultiModalNeighbors(list("pca", "apca"), list(1:30, 1:18), verbose = FALSE) |>
  RunUMAP(nn.name = "weighted.nn", return.model = TRUE, verbose = FALSE) |>
  RunSPCA(assay = "RNA", graph = "wsnn", npcs = 30, verbose = FALSE)

query <- CreateSeuratObject(counts("query.mtx", "g", "q"))
took <- system.time({
  query <- NormalizeData(query, verbose = FALSE)
  anchors <- FindTransferAnchors(reference, query, reference.reduction = "spca", dims = 1:30, verbose = FALSE)
  query <- MapQuery(
    anchors, query, reference, refdata = list(label = "label", imputed = "ADT"),
    reference.reduction = "spca", reduction.model = "umap", verbose = FALSE
  )
})
writeLines(query$predicted.label, "mapped.txt")
writeBin(as.vector(as.matrix(LayerData(query[["imputed"]], "data"))), "imputed")
cat(took[["user.self"]] + took[["sys.self"]], "\n")
