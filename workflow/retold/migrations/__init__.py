"""Reads what earlier releases stored, and turns it into today's form. No file is rewritten.

A study that was begun with this release needs nothing here.
"""
