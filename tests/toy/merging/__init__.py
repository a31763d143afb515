"""A toy kind: each step merges the last two texts, and the model then rates the result."""
