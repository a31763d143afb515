"""Files as people save them, turned into clean text and rows."""
