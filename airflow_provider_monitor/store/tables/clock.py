"""Sets a section's stored times back, after the machine's clock has been set back."""

from datetime import datetime, timedelta

from sqlalchemy import func, select, update

from airflow_provider_monitor.store.schema import former_configs, links, pages, runs, sections
from airflow_provider_monitor.store.tables.base import TableGateway

_SMALLEST_JUMP = timedelta(minutes=1)
_PAST_TIMES = (
    (runs.c.section, runs.c.started_at),
    (links.c.section, links.c.first_seen),
    (links.c.section, links.c.failing_since),
    (links.c.section, links.c.fetched_at),
    (pages.c.section, pages.c.fetched_at),
    (sections.c.id, sections.c.news_at),
    (former_configs.c.section, former_configs.c.replaced_at),
)


class Clock(TableGateway):
    def rewind_if_set_back(self, section: str, now: datetime) -> None:
        """Moves times that are now in the future. Links and health checks would otherwise wait for them."""
        latest = self.db.scalar(select(func.max(runs.c.started_at)).where(runs.c.section == section))
        if not latest or (ahead := latest - now) < _SMALLEST_JUMP:
            return
        for section_column, column in _PAST_TIMES:
            self.db.execute(
                update(column.table).where(section_column == section, column > now).values({column: now})
            )
        later = select(links.c.id, links.c.due_at).where(links.c.section == section, links.c.due_at > now)
        for id_, due_at in self.db.execute(later).all():
            # The latest run went on for a while. What it made due during that time is due now.
            due_at = now if due_at < latest + timedelta(hours=1) else due_at - ahead
            self.db.execute(update(links).where(links.c.id == id_).values(due_at=due_at))
