"""Jobs that provide a data set's files: downloads and simulation."""
