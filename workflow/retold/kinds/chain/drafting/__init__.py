"""A first list of a story's propositions, for its author to correct and tag."""
