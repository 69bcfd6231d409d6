import pytest
from sqlalchemy import select

from airflow_provider_monitor.store.schema import metadata


@pytest.fixture
def columns_with(room):
    """The store's columns in which some value has the text."""

    def find(text):
        with room.store.connection() as db:
            values = ((c, db.scalars(select(c))) for table in metadata.tables.values() for c in table.c)
            return {f"{c.table.name}.{c.key}" for c, found in values if text in str(found.all()).lower()}

    return find
