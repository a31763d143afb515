"""A module for each step of a study, with its page and what its buttons do."""
