"""The requests and the CPU time of each section's runs and checks, by day in UTC."""

from datetime import datetime

from sqlalchemy import bindparam, text

from airflow_provider_monitor.model.cost import Cost
from airflow_provider_monitor.store.schema import costs
from airflow_provider_monitor.store.tables.base import TableGateway

# As text, since SQLAlchemy compiles an upsert anew each time, and every stage makes one.
_ADD = text(
    """INSERT INTO costs (section, day, first_at, requests, cpu_seconds)
    VALUES (:section, :day, :first_at, :requests, :cpu_seconds) ON CONFLICT (section, day) DO UPDATE
    SET requests = costs.requests + :requests, cpu_seconds = costs.cpu_seconds + :cpu_seconds"""
).bindparams(*(bindparam(column.name, type_=column.type) for column in costs.c))


class Costs(TableGateway):
    def add(self, section: str, cost: Cost, now: datetime) -> None:
        self.db.execute(_ADD, {"section": section, "day": now.date(), "first_at": now, **vars(cost)})
