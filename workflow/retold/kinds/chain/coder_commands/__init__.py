"""Using a coder outside the workflow: on a table of pairs, or against people's codes."""
