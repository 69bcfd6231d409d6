"""Turns sponsored cards down by `exclude`, so that the ledger can say why they were not delivered."""

import re
from dataclasses import replace

from airflow_provider_monitor.capture.title_filters import TitleDraft, draft_title_filters
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.auto.headlines import Explanation
from airflow_provider_monitor.extract.cards.link import Link
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.titles import apply_title_filter

_PAID_FOLDER = re.compile(
    r"/(?:sponsored|advertorials?|anzeige|patrocinado|publireportaje"
    r"|(?:sponsor(?:ed)?|paid|partner|brand(?:ed)?)-(?:content|posts?|stories|studio))/"
)


def draft_without_sponsored(
    html: Html, config: SectionConfig, page: Explanation, hint: str | None
) -> TitleDraft:
    """A sponsored card has the markup of a story, so a selector that shunned it would shun stories too."""
    stories, others = page.segmenters, (link.url for link in page.left_out)
    links = [Link(each.element, each.headline.url) for each in page.sightings if each.element is not None]
    paid = {url: folder[0] for url in (*stories, *others) if (folder := _PAID_FOLDER.search(url))}
    wanted = [url for url in stories if url not in paid]
    if not paid or len(wanted) < max(2, len(stories) / 2):  # else they are what the section is about
        return draft_title_filters(html, config, stories, hint, links)
    draft = draft_title_filters(html, config, [*wanted, *paid], hint, links)
    found = {
        rule: {sighting.headline.url for sighting in apply_title_filter(rule, html, config)}
        for rule in draft.filters
    }
    # The card may stand in another slot tomorrow, so every filter gets the pattern.
    exclude = tuple(sorted({paid[url] for urls in found.values() for url in urls if url in paid}))
    filters = [rule.model_copy(update={"exclude": exclude}) for rule in found if found[rule] - paid.keys()]
    missed = tuple(url for url in draft.missed if url not in paid)
    return replace(draft, filters=tuple(filters), missed=missed, coverage=1 - len(missed) / len(wanted))
