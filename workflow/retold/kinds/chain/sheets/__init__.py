"""People's codes of retellings: which propositions each conveys, and which sentences it adds."""
