"""The page archive, and the file systems that it and the file sinks write to."""
