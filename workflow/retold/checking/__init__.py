"""Blind coding sheets for people: written out, taken back, and read as codes."""
