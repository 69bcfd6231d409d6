"""Renaming and erasing, which change the store, the archive, the sinks and the configs together."""
