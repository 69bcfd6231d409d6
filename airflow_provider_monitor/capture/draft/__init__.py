"""Drafts a new section's config from its pages."""
