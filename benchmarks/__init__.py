"""Accuracy, time and memory of our methods and their peers."""
