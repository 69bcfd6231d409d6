"""Getting a section's listing pages, and judging what they show."""
