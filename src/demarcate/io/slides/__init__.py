"""Whole-slide images, and the bags of patch features that stand for them."""
