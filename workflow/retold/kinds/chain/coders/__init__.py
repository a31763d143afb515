"""One module for each automatic coder."""
