"""The tables that the page shows and the exports hold, as text."""
