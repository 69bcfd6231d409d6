"""The work behind `audit`, `replay` and `preview`."""
