"""Brings a store's tables up to this release."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from airflow_provider_monitor import __version__
from airflow_provider_monitor.model.errors import StoreError
from airflow_provider_monitor.store.schema import VERSION_TABLE


def upgrade(connection: Connection, store_name: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    found = context.get_current_revision()
    if found and found not in known:
        raise StoreError(
            f"the store at {store_name} has format {found}, which a newer release wrote;"
            f" upgrade airflow-provider-monitor here, where it is {__version__}"
        )
    command.upgrade(config, "head")
