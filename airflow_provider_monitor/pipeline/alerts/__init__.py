"""Keeps the stored alerts in step with their files, matches documents, and delivers and reports matches."""
