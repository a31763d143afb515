"""People's blind checks on any reply: the sheets and pages, their storage and their import."""
