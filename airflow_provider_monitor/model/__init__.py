"""The records that every layer shares, and the errors."""
