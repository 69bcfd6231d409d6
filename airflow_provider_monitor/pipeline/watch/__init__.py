"""Checks a section's listings between its runs, and says when it needs one."""
