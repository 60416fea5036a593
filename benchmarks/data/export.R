# Write a part of an R file into the working folder: export.R FILE EXPRESSION. An .rds file's object is `object`.
# A table becomes table.csv. A matrix becomes its names and the triples of its filled cells.
file <- commandArgs(TRUE)[1]
if (endsWith(file, ".rds")) object <- readRDS(file) else load(file)
part <- eval(str2lang(commandArgs(TRUE)[2]))

if (isS4(part)) { # A dgCMatrix or a dgTMatrix, read by its slots so that no package is needed.
  slots <- attributes(part)
  columns <- if (is.null(slots[["p"]])) slots[["j"]] else rep(seq_len(slots$Dim[2]) - 1, diff(slots[["p"]]))
  triples <- c(slots[["i"]], columns, slots[["x"]])
  names <- slots$Dimnames
} else if (is.matrix(part)) {
  filled <- which(part != 0, arr.ind = TRUE)
  triples <- c(filled - 1, part[filled])
  names <- dimnames(part)
} else {
  write.csv(as.data.frame(part), "table.csv")
  quit()
}
writeBin(as.double(triples), "triples")
writeLines(names[[1]], "rows")
writeLines(names[[2]], "columns")
