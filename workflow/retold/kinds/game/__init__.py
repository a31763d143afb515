"""Repeated games: against a partner, or in random pairs within a population."""
