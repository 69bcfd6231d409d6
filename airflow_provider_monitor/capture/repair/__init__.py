"""Proposes a config in which the rules that a redesign broke are mended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from airflow_provider_monitor.capture.repair.articles import ArticleRepair
from airflow_provider_monitor.capture.repair.copies import ArticleCopies
from airflow_provider_monitor.capture.repair.fields import FieldRepair
from airflow_provider_monitor.capture.repair.listing import ListingRepair
from airflow_provider_monitor.capture.repair.patch import ConfigPatch
from airflow_provider_monitor.capture.samples import SamplePages, stored_samples
from airflow_provider_monitor.capture.yaml_edit.edit import edited
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.store.archive.archive import Archive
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
    warnings: tuple[str, ...] = ()
    """What could not be checked. These sentences also end the evidence."""


def propose_repair(section: Section, store: Store, archive: Archive) -> Repair:
    """From stored pages alone. It requests nothing and stores nothing."""
    return repair_from(section, stored_samples(section, store, archive))


def repair_from(section: Section, pages: SamplePages) -> Repair:
    if not (pages.listings or pages.articles):
        return Repair(section.source, [f"There is no page of {section.id} to judge by."], changed=False)
    mending = ConfigPatch()
    ListingRepair(section, pages.listings, pages.memory, mending).mend()
    titles = cast("Sequence[TitleFilter]", mending.changes.get(("filters", "title"), section.filters.title))
    copies = ArticleCopies(section, pages, titles)
    ArticleRepair(section, copies, mending).mend()
    for name in section.fields:
        FieldRepair(name, section, copies, mending).mend()
    tried = f"{len(pages.listings)} listing pages and {len(copies.today)} articles"
    return Repair(
        text=edited(section, mending.changes).source,
        evidence=[*mending.evidence, *mending.warnings] or [f"Nothing is broken on {tried}."],
        changed=bool(mending.changes),
        has_failed=mending.has_failed,
        warnings=tuple(mending.warnings),
    )
