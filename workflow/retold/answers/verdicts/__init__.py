"""Reads a judge's prose, which weighs two answers under many names before it chooses one."""
