"""Simulated power for a study's design."""
