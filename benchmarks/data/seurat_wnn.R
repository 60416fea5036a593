# Seurat's WNN on the working folder's files: seurat_wnn.R MODALITY,MODALITY SEARCH [SEARCH]
# A modality is <name>.mtx, with counts of features by cells, or emb_<name>.txt. A search is annoy or exact.
suppressMessages(library(Seurat))
options(future.globals.maxSize = Inf, warn = -1)
modalities <- strsplit(commandArgs(TRUE)[1], ",")[[1]]
save_text <- function(values, ...) write.table(values, paste0(..., ".txt"), row.names = FALSE, col.names = FALSE)

# Embeddings are stored in half precision, and Seurat must see the very values that we will.
half <- function(x) {
  step <- 2^(pmax(floor(log2(abs(x))), -14) - 10)
  round(x / step) * step
}

embed <- function(name) {
  if (!file.exists(paste0(name, ".mtx"))) {
    return(as.matrix(read.table(paste0("emb_", name, ".txt"))))
  }
  counts <- as(Matrix::readMM(paste0(name, ".mtx")), "CsparseMatrix")
  dimnames(counts) <- list(paste0("f", seq_len(nrow(counts))), paste0("c", seq_len(ncol(counts))))
  if (name == "atac") { # Signac's LSI, without the first component
    counts <- counts[Matrix::rowSums(counts) > 0, ]
    shares <- counts %*% Matrix::Diagonal(x = 1 / pmax(Matrix::colSums(counts), 1))
    set.seed(42)
    return(scale(irlba::irlba(log1p(1e4 * shares * (ncol(counts) / Matrix::rowSums(counts))), 30)$v)[, -1])
  }
  cells <- CreateSeuratObject(counts)
  if (name == "rna") {
    cells <- cells |> NormalizeData(verbose = FALSE) |> FindVariableFeatures(verbose = FALSE)
  } else {
    cells <- NormalizeData(cells, normalization.method = "CLR", margin = 2, verbose = FALSE)
    VariableFeatures(cells) <- rownames(cells)
  }
  n <- if (name == "rna") 30 else min(18, nrow(cells) - 1)
  Embeddings(cells |> ScaleData(verbose = FALSE) |> RunPCA(npcs = n, approx = name == "rna", verbose = FALSE))
}

embeddings <- lapply(setNames(nm = modalities), function(name) half(embed(name)))
barcodes <- paste0("c", seq_len(nrow(embeddings[[1]])))
nothing <- as(matrix(1, 2, length(barcodes), dimnames = list(c("a", "b"), barcodes)), "CsparseMatrix")
cells <- CreateSeuratObject(nothing)
for (name in modalities) {
  values <- embeddings[[name]]
  save_text(values, "emb_", name)
  dimnames(values) <- list(barcodes, paste0(name, "pc_", seq_len(ncol(values))))
  cells[[name]] <- CreateAssayObject(nothing, key = paste0(name, "assay_"))
  cells[[paste0(name, ".pca")]] <- CreateDimReducObject(values, key = paste0(name, "pc_"), assay = name)
}

helper <- Seurat:::NNHelper
for (search in commandArgs(TRUE)[-1]) {
  # FindMultiModalNeighbors has no argument for the search.
  exact <- function(data, query = data, k, ...) helper(data, query, k, method = "rann")
  assignInNamespace("NNHelper", if (search == "exact") exact else helper, "Seurat")
  dims <- lapply(unname(embeddings), function(values) seq_len(ncol(values)))
  found <- FindMultiModalNeighbors(cells, as.list(paste0(modalities, ".pca")), dims, verbose = FALSE) |>
    FindClusters(graph.name = "wsnn", verbose = FALSE)
  save_text(found[[paste0(modalities, ".weight")]], search, "_weights")
  save_text(Indices(found[["weighted.nn"]]) - 1L, search, "_nn")
  save_text(as.integer(Idents(found)) - 1L, search, "_clusters")
}
