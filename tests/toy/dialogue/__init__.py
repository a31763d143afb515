"""A toy kind: two agents talk a topic over, and each then says whether they agreed."""
