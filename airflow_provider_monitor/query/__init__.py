"""The query language of alerts and searches. It does no I/O."""
