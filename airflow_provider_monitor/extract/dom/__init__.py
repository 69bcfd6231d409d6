"""Parsed pages: their text, pictures, names and structure."""
