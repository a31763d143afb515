"""Each kind of experiment: which calls it needs, and how replies become rows."""
