"""From a config and sample sheets to validated jobs, and their execution."""
