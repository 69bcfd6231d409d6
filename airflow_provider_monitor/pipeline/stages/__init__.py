"""One file for each task of a section's DAG."""
