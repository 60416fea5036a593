"""Seeded data with planted truth, for the demo, the tests and scaling runs."""
