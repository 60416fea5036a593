"""The names of the files that pass between MENDER's steps."""

STATES = "states.h5ad"
CONTEXT = "context.h5"
REFERENCE = "reference.h5"
LABELS = "labels.parquet"
