"""The read-only SQL behind the CLI and the UI."""
