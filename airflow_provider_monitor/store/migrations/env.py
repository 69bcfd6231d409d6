"""Alembic's entry point. The caller's transaction holds the lock."""

from alembic import context

from airflow_provider_monitor.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
