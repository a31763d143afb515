"""Numbers that describe a text along a chain. Each measure is one module."""
