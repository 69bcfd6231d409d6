"""The SQL that the pipeline runs, one class for each table."""
