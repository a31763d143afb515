"""A chain in which each step picks all but one of the statements left."""
