"""Estimates and tests. Data frames in, data frames out."""
