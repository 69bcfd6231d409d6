"""Everything that outlives a task: the SQL store and the page archive."""
