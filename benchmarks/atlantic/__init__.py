"""Benchmarks of ATLANTIC."""
