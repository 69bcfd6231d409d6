"""Drafts title filters that turn sponsored cards down by `exclude`, so the ledger says why they are missing."""

import re
from collections.abc import Iterable
from dataclasses import replace

from airflow_provider_monitor.capture.title_filters import TitleDraft, draft_title_filters
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.titles import apply_title_filter

_PAID_FOLDER = re.compile(
    r"/(?:sponsor(?:ed)?|paid|partner(?=-)|brand(?:ed)?(?=-)|advertorials?|anzeige|patrocinado|publireportaje)"
    r"(?:-(?:content|posts?|stories|studio))?/"
)


def draft_without_sponsored(
    html: Html, config: SectionConfig, stories: Iterable[str], others: Iterable[str], hint: str | None = None
) -> TitleDraft:
    """A sponsored card has the markup of a story, so a selector that shunned it would shun stories too."""
    wanted = list(stories)
    folders = {url: found[0] for url in others if (found := _PAID_FOLDER.search(url))}
    paid = {url: folder for url, folder in folders.items() if not any(folder in story for story in wanted)}
    draft = draft_title_filters(html, config, [*wanted, *paid], hint)
    if not (paid and draft.filters):
        return draft
    filters = []
    for rule in draft.filters:
        urls = {sighting.headline.url for sighting in apply_title_filter(rule, html, config)}
        if urls - paid.keys():
            exclude = tuple(sorted({paid[url] for url in urls & paid.keys()}))
            filters.append(rule.model_copy(update={"exclude": exclude}))
    if len({s.headline.url for s in draft.sightings} - paid.keys()) < 2:
        return draft_title_filters(html, config, wanted, hint)
    missed = tuple(url for url in draft.missed if url not in paid)
    coverage = 1 - len(missed) / max(1, len(set(wanted)))
    return replace(draft, filters=tuple(filters), missed=missed, coverage=coverage)
