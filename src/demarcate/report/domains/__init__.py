"""Figures of tissue domains."""
