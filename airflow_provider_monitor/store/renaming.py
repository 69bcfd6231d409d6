"""Gives a site's or a section's rows its new name.

Any column called `section` or `site` is renamed, as is any stored document. A new table needs no code here.
"""

from collections.abc import Mapping
from pathlib import Path

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Table,
    bindparam,
    case,
    delete,
    false,
    select,
    update,
)

from airflow_provider_monitor.store.schema import document_columns, metadata, outbox, section_column, sections
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.store.tables.names import Names


def rename_rows(
    db: Connection, old: str, new: str, paths: Mapping[str, Path], sinks: Mapping[str, str]
) -> None:
    """`paths` has the new file of each section, by its old id. `sinks` has the sinks' ids that change."""
    ids = {id_: new + id_.removeprefix(old) for id_ in paths}
    for table in metadata.tables.values():
        if (section := section_column(table)) is not None:
            db.execute(delete(table).where(section.in_(ids.values())))  # left by runs that were stopped
        _rename_in(db, table, old, new, ids)
    for former, id_ in ids.items():
        db.execute(update(sections).where(sections.c.id == id_).values(path=str(paths[former])))
        Names(db).note_former(id_, former)
    if sinks:
        db.execute(
            update(outbox).where(outbox.c.sink.in_(sinks)).values(sink=case(sinks, value=outbox.c.sink))
        )
    if "/" not in old:
        Names(db).swap_salts(old, new)


def _rename_in(db: Connection, table: Table, old: str, new: str, ids: Mapping[str, str]) -> None:
    values: dict[Column[str], object] = {}
    is_renamed: ColumnElement[bool] = false()
    if (section := section_column(table)) is not None:
        is_renamed |= section.in_(ids)
        values[section] = case(ids, value=section, else_=section)
    if "site" in table.c:
        is_renamed |= table.c.site == old
        values[table.c.site] = new.partition("/")[0]
    if values:
        for column in document_columns(table):
            _rename_in_documents(db, column, is_renamed, old, new)
        db.execute(update(table).where(is_renamed).values(values))


def _rename_in_documents(
    db: Connection, column: Column[str], rows: ColumnElement[bool], old: str, new: str
) -> None:
    keys = list(column.table.primary_key)
    names = [f"its_{key.name}" for key in keys]
    change = update(column.table).where(
        *(key == bindparam(name) for key, name in zip(keys, names, strict=True))
    )
    for chunk in chunks(db.execute(select(*keys).where(rows, column.is_not(None))).all()):
        stored = select(column, *keys).where(
            keys[0].in_({key[0] for key in chunk}), rows, column.is_not(None)
        )
        changed = [
            dict(zip(names, key, strict=True)) | {column.key: _renamed(body, old, new)}
            for body, *key in db.execute(stored)
        ]
        db.execute(change, changed)


def _renamed(body: str, old: str, new: str) -> str:
    """A document or a clipping with the new name."""
    outlets = (f'"outlet":"{name.partition("/")[0]}","time"' for name in (old, new))
    return body.replace(_in_json(old), _in_json(new), 1).replace(next(outlets), next(outlets), 1)


def _in_json(name: str) -> str:
    """How a stored document names the site or the section. In a text, the quotes would be escaped."""
    site, _, slug = name.partition("/")
    return f'"site":"{site}","section":"{site}/' + (slug and f'{slug}"')
