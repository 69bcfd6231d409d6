"""Proposes a config in which the rules that a redesign broke are mended."""

from dataclasses import dataclass

from airflow_provider_monitor.capture.config_edit import edited
from airflow_provider_monitor.capture.mending import Mending
from airflow_provider_monitor.capture.repair_articles import ArticleRepair
from airflow_provider_monitor.capture.repair_listing import ListingRepair
from airflow_provider_monitor.capture.stored_pages import Pages, stored_pages
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.store import Store


@dataclass(frozen=True)
class Repair:
    text: str
    """The section's whole file."""
    evidence: list[str]
    """Plain sentences. They may quote the site."""
    changed: bool
    has_failed: bool = False
    """Something is broken for which there is no proposal."""
    covers_articles: bool = False
    """Whether it mends a rule for articles. A redesign shows on the listing before any article is read."""


def propose_repair(section: Section, store: Store, archive: Archive) -> Repair:
    """From stored pages alone. It requests nothing and stores nothing."""
    return repair_from(section, stored_pages(section, store, archive))


def repair_from(section: Section, pages: Pages) -> Repair:
    if not (pages.listings or pages.articles):
        return Repair(section.source, [f"There is no page of {section.id} to judge by."], changed=False)
    mending = Mending()
    ListingRepair(section, pages.listings, mending).mend()
    ArticleRepair(section, pages, mending).mend()
    tried = f"{len(pages.listings)} listing pages and {len(pages.articles)} articles"
    return Repair(
        text=edited(section, mending.changes).source,
        evidence=mending.evidence or [f"Nothing is broken on {tried}."],
        changed=bool(mending.changes),
        has_failed=mending.has_failed,
        covers_articles=not {("filters", "content"), ("filters", "gallery")}.isdisjoint(mending.changes),
    )
