"""The jobs of a `JobProcess`. The API server imports this too, so each job loads its own libraries."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.errors import BlockedError, ConfigError, ConfigIssue, ExtractionError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.ui.workbench.matches import RuleMatches, matches_on
from airflow_provider_monitor.ui.workbench.picker import Suggestion, outline_of, suggestions_for


class ConfigText(NamedTuple):
    """A config as text. The path only names it."""

    text: str
    path: Path
    site_source: str

    def section(self) -> Section:
        return parse_section(self.text, self.path, self.site_source)


class NextPage(NamedTuple):
    """How a listing goes on."""

    is_found: bool
    """Whether the config's pagination finds the way on."""
    url: str | None = None
    pagination: str | None = None
    """If it does not: one that would, as a config would write it."""


@dataclass
class TrialResult:
    """What a config extracts from one page, or why it cannot."""

    issues: Sequence[ConfigIssue] = ()
    problem: str | None = None
    matches: list[RuleMatches] = field(default_factory=list)
    headlines: list[Headline] = field(default_factory=list)
    next_page: NextPage | None = None
    article: Article | None = None


class Proposal(NamedTuple):
    """A `Repair` that the API server can read without loading all of `capture`."""

    text: str
    evidence: list[str]
    changed: bool
    warnings: tuple[str, ...]


def outline(config: ConfigText, page: Page) -> Markup:
    return outline_of(Html(page, config.section().encoding))


def suggest(config: ConfigText, page: Page, position: int) -> list[Suggestion]:
    return suggestions_for(Html(page, config.section().encoding), position)


def try_config(config: ConfigText, page: Page) -> TrialResult:
    from airflow_provider_monitor.pipeline.run_kinds.preview import article_in, preview_page

    trial = TrialResult()
    try:
        section = config.section()
        html = Html(page, section.encoding)
        trial.matches = matches_on(html, section)
        if page.role == Role.LISTING:
            preview = preview_page(section, page)
            trial.headlines = preview.headlines
            trial.next_page = (
                None if preview.results[0].is_feed else _next_page(html, section, trial.headlines)
            )
        else:
            trial.article = article_in([html], section)
    except ConfigError as error:
        trial.issues = error.issues
    except (ExtractionError, BlockedError) as error:
        trial.problem = str(error)
    return trial


def count_matches(config: ConfigText, pages: Sequence[Page]) -> dict[tuple[str, str], list[int]]:
    """For each kind of filter and its locator, how often it matches on each page that it applies to."""
    section = config.section()
    counts: dict[tuple[str, str], list[int]] = {}
    for page in pages:
        matches = matches_on(Html(page, section.encoding), section)
        for rule, number in {(found.kind, found.locator): found.number for found in matches}.items():
            counts.setdefault(rule, []).append(number)
    return counts


def repair(config: ConfigText, settings: Settings) -> Proposal:
    from airflow_provider_monitor.capture.repair import propose_repair
    from airflow_provider_monitor.store.archive import Archive
    from airflow_provider_monitor.store.store import Store

    with closing(Store.open(settings.store, create=False)) as store:
        proposed = propose_repair(config.section(), store, Archive(settings.archive))
    return Proposal(proposed.text, list(proposed.evidence), proposed.changed, proposed.warnings)


def _next_page(html: Html, section: Section, headlines: list[Headline]) -> NextPage | None:
    """None if the config has no pagination and the page needs none, or if only a browser can tell."""
    from airflow_provider_monitor.extract.response.pagination import next_listing_page
    from airflow_provider_monitor.extract.selectors.pagination import draft_pagination

    pagination = section.pagination
    if pagination and pagination.scroll:
        return None
    if pagination and pagination.more and select(pagination.more, html.root):
        return NextPage(is_found=True)
    if pagination and not pagination.more and (url := next_listing_page(html, pagination)):
        return NextPage(is_found=True, url=url)
    own = draft_pagination(html, {headline.url for headline in headlines})
    return NextPage(is_found=False, pagination=str(own) if own else None) if pagination or own else None
