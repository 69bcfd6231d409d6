"""Finds an article's body with no content filter."""
