"""Sessions for an Airflow on SQLite, for its setting `[database] sql_alchemy_session_maker`.

Python's driver begins no transaction for a SAVEPOINT, in which Airflow creates each run of a backfill. So the
savepoint reads first, and SQLite refuses its write at once if another process has written since. The runs
before it are committed by then. Airflow deletes them again, which kills a scheduler that has loaded them.
"""

from sqlalchemy import Connection, Engine, event
from sqlalchemy.orm import Session, sessionmaker


def session_maker(engine: Engine) -> sessionmaker[Session]:
    """Airflow's own sessions, but a savepoint waits for the write lock and is part of a transaction."""
    if engine.dialect.name == "sqlite":
        event.listen(engine, "savepoint", _begin_writing)
    return sessionmaker(engine, autoflush=False, expire_on_commit=False)


def _begin_writing(connection: Connection, _savepoint: str | None) -> None:
    if not connection.connection.in_transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
