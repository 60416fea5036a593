"""Cells measured in several modalities."""
