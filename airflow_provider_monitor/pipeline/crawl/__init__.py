"""Downloads a section's listing pages, and compares them with earlier polls."""
