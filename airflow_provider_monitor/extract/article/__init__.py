"""Extracts an article's text, metadata and flags."""
