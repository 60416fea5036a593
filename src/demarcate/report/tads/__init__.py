"""Figures and tables of TADs."""
