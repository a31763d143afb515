"""A study as its author wrote it: config, stories and questions, checked and resolved."""
