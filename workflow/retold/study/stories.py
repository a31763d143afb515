"""Until its last importer has moved."""

MISSING_TEXT = "The text of this story is missing. Replace this line with it."
