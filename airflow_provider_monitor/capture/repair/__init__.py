"""Proposes a config with new rules in place of those that a redesign broke."""

from dataclasses import dataclass

from airflow_provider_monitor.capture.repair.articles import ArticleRepair
from airflow_provider_monitor.capture.repair.copies import ArticleCopies
from airflow_provider_monitor.capture.repair.fields import FieldRepair
from airflow_provider_monitor.capture.repair.listing import repair_listing
from airflow_provider_monitor.capture.samples import SamplePages, stored_samples
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch, edited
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
    warnings: tuple[str, ...] = ()
    """What could not be checked. These sentences also end the evidence."""


def propose_repair(section: Section, store: Store, archive: Archive) -> Repair:
    """A repair from stored pages alone. It requests nothing and stores nothing."""
    return repair_from(section, stored_samples(section, store, archive))


def repair_from(section: Section, pages: SamplePages) -> Repair:
    if not (pages.listings or pages.articles):
        return Repair(section.source, [f"There is no page of {section.id} to judge by."], changed=False)
    patch = ConfigPatch()
    repair_listing(section, pages, patch)
    copies = ArticleCopies(section, pages, edited(section, patch.changes).filters.title)
    ArticleRepair(section, copies, patch).run()
    for name in section.fields:
        FieldRepair(name, section, copies, patch).run()
    tried = f"{len(pages.listings)} listing pages and {len(copies.today)} articles"
    return Repair(
        text=edited(section, patch.changes).source,
        evidence=[*patch.evidence, *patch.warnings] or [f"Nothing is broken on {tried}."],
        changed=bool(patch.changes),
        has_failed=patch.has_failed,
        warnings=tuple(patch.warnings),
    )
