"""Proposes a config with new rules in place of those that a redesign broke."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from airflow_provider_monitor.capture.repair.articles import ArticleRepair
from airflow_provider_monitor.capture.repair.copies import ArticleCopies
from airflow_provider_monitor.capture.repair.fields import FieldRepair
from airflow_provider_monitor.capture.repair.listing import ListingRepair
from airflow_provider_monitor.capture.samples import SamplePages, stored_samples
from airflow_provider_monitor.capture.site_probe import SiteProbe as SiteProbe
from airflow_provider_monitor.capture.site_probe import urls_to_sample as urls_to_sample
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch, edited
from airflow_provider_monitor.config.filters import Filters as Filters
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html as Html
from airflow_provider_monitor.extract.dom.locate import locate as locate
from airflow_provider_monitor.extract.listing.listing import Listing as Listing
from airflow_provider_monitor.fetch.fetcher import Fetcher as Fetcher
from airflow_provider_monitor.model.errors import FetchError as FetchError
from airflow_provider_monitor.model.headline import Headline as Headline
from airflow_provider_monitor.pipeline.commands.preview import preview_site as preview_site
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
    ListingRepair(section, pages.listings, pages.memory, patch).run()
    titles = cast("Sequence[TitleFilter]", patch.changes.get(("filters", "title"), section.filters.title))
    copies = ArticleCopies(section, pages, titles)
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
