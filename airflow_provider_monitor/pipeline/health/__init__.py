"""Finds what is wrong with a section."""
