"""Drafts, migrates and repairs configs, and checks each result by running it."""
