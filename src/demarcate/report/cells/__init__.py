"""Figures of multimodal cells."""
