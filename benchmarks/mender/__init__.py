"""Benchmarks of MENDER."""
