"""Scoring the results of other tools."""
