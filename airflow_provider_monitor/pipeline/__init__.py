"""The stages of a run. The CLI and the operators both call these."""
