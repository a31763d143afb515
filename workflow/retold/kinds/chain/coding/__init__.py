"""Deciding which propositions an output conveys."""
