"""Readers, the dataset format, audit and metrics."""
