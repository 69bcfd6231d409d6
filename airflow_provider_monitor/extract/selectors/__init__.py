"""Writes CSS selectors for given elements, to draft a config or to name a place in a finding."""
