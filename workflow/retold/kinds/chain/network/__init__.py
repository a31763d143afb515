"""Chains on a network: each chain is a population, whose agents read their neighbours."""
