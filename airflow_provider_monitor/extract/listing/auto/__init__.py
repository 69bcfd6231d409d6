"""Finds a listing's headlines with no title filter."""
