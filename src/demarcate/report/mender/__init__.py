"""Figures of MENDER's domains and of cohorts."""
