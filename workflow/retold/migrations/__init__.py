"""Reads what earlier releases stored. Nothing here is needed by a study begun with this one."""
