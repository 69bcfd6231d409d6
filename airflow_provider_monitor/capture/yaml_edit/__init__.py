"""Writes and edits config files."""
