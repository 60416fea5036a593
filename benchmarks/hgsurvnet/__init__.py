"""Benchmarks of HGSurvNet."""
