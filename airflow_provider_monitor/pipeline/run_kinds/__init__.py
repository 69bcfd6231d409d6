"""The work behind each kind of run: a live poll, a backfill, a replay, an audit and a preview."""
