"""Benchmarks of STConVM."""
