"""Open answers: a coder gives each a code from a codebook, and people's sample corrects it."""
