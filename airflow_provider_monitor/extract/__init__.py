"""Pages in, records out. Nothing here does I/O or reads the clock."""
