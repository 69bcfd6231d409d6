"""What renaming leaves: sections' former ids, and the salt with which each site makes its ids."""

from collections import defaultdict

from sqlalchemy import select

from airflow_provider_monitor.store.schema import former_names, salts, sections
from airflow_provider_monitor.store.tables.base import TableGateway


class Names(TableGateway):
    def salt(self, site: str) -> str:
        """What goes into the site's ids and digests. It is the site's first name."""
        return self.db.scalar(select(salts.c.salt).where(salts.c.name == site)) or site

    def swap_salts(self, old: str, new: str) -> None:
        """The new name gets the old one's salt. A later site with the old name must not have it too."""
        for name, salt in {new: self.salt(old), old: self.salt(new)}.items():
            self._upsert(salts, name=name, salt=salt)

    def note_former(self, section: str, former: str) -> None:
        self._upsert(former_names, section=section, former=former)

    def once_called(self, former: str) -> list[str]:
        return list(self.db.scalars(select(former_names.c.section).filter_by(former=former)))

    def by_folder(self) -> dict[str, list[str]]:
        """The sections that may have files in each site's folder of the archive or of a sink."""
        found = defaultdict(set)
        for section, name in self.db.execute(
            select(sections.c.id, sections.c.id).union(select(former_names))
        ):
            found[name.partition("/")[0]].add(section)
        return {folder: sorted(ids) for folder, ids in found.items()}
