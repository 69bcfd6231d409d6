"""Drafts a section's config from a URL."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.capture.draft.report import DraftReport, report_on
from airflow_provider_monitor.capture.yaml_edit.write import Commented
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.errors import FetchError, UsageError
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.urls import web_address
from airflow_provider_monitor.pipeline.run_kinds.preview import saved_page

SAMPLES = 16


@dataclass(frozen=True)
class Capture:
    text: str
    config: SectionConfig
    """What the loader makes of `text`."""
    report: DraftReport


def capture(
    url: str,
    *,
    saved: Path | None = None,
    saved_at: datetime | None = None,
    fetch: Fetch | None = None,
    items_selector: str | None = None,
    limit: int = SAMPLES,
    max_requests: int | None = None,
    max_redirects: int | None = None,
) -> Capture:
    """Drafts a config from at most `limit` articles. With a `saved` listing, nothing is requested."""
    url, fetch, hint = web_address(url), fetch or Fetch(), _checked(items_selector)
    if saved:
        listing = Html(saved_page(saved, url, Role.LISTING, saved_at))
        draft, requests = SectionDraft.from_listing(url, listing, hint), 0
        draft.strategy = None if fetch.strategy == "auto" else Commented("", fetch.strategy)
        draft.notes.append("From a saved page, no article is sampled and no pagination is tried.")
    else:
        from airflow_provider_monitor.capture.draft.live_checks import draft_live

        try:
            rules = SectionConfig(url=(url,), fetch=fetch)
            draft, requests = asyncio.run(draft_live(rules, hint, limit, max_requests, max_redirects))
        except FetchError as error:
            raise type(error)(f"{url} gave no listing: {error}") from None
    text = draft.text()
    config = parse_section(text, Path("site", "draft.yaml"))
    return Capture(text, config, report_on(config, draft, requests))


def _checked(selector: str | None) -> str | None:
    try:
        return selector and Locator(css=selector).css
    except ValidationError as error:
        raise UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
