"""Drafts, migrates and repairs configs, and proves each by running it."""
