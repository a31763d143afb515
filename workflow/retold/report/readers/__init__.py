"""The data behind the readers of chains and verdicts, which run in the page."""
