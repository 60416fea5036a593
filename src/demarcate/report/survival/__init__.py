"""Figures and scores of survival models."""
