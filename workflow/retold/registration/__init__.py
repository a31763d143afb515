"""Locks, amendments, archives, and the checks that enforce them."""
