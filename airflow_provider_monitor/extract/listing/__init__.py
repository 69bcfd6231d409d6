"""Finds a listing's headlines, by its feed, by title filters or automatically."""
