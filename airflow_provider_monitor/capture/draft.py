"""A section in the making, and its text."""

from dataclasses import dataclass, field

from airflow_provider_monitor.capture.about import feed_of, name_of
from airflow_provider_monitor.capture.gallery_filters import UNSEEN_FORMATS, UNSEEN_FORMATS_REMARK
from airflow_provider_monitor.capture.groups import draft_groups
from airflow_provider_monitor.capture.sponsored import draft_without_sponsored
from airflow_provider_monitor.capture.time_zone import zone_of
from airflow_provider_monitor.capture.title_filters import TitleDraft
from airflow_provider_monitor.capture.written import written
from airflow_provider_monitor.capture.yaml_text import Commented, to_yaml
from airflow_provider_monitor.config.fetching import Pagination
from airflow_provider_monitor.config.filters import ContentFilter, Filters, GalleryFilter, Group
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.auto.headlines import Explanation, explain_headlines
from airflow_provider_monitor.extract.feeds import read_feed
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.metadata.language import language_of
from airflow_provider_monitor.extract.selectors.pagination import draft_pagination


@dataclass
class Draft:
    url: str
    listing: Html
    explanation: Explanation | None = None
    """None for a feed."""
    titles: TitleDraft = field(default_factory=TitleDraft)
    groups: list[Group] = field(default_factory=list)
    pagination: Pagination | None = None
    articles: list[Html] = field(default_factory=list)
    content: ContentFilter | None = None
    galleries: list[GalleryFilter] = field(default_factory=list)
    strategy: Commented | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, url: str, listing: Html, hint: str | None) -> "Draft":
        """All that the listing alone can tell."""
        config = SectionConfig(url=(url,))
        if not listing.page.rendered and read_feed(listing.page, config):
            return cls(url, listing)
        found = explain_headlines(listing, config)
        titles = draft_without_sponsored(listing, config, found, hint)
        groups = draft_groups(listing, titles.sightings)
        return cls(url, listing, found, titles, groups, draft_pagination(listing, found.segmenters))

    @property
    def config(self) -> SectionConfig:
        """The rules so far, for trying them on further pages."""
        content = (self.content,) if self.content else ()
        filters = Filters(title=self.titles.filters, content=content, gallery=tuple(self.galleries))
        return SectionConfig(url=(self.url,), filters=filters, pagination=self.pagination)

    def text(self) -> str:
        page = self.listing if self.explanation else None
        pages = [page, *self.articles] if page else self.articles
        language = next(filter(None, (language_of(Claims(html)) for html in pages)), None)
        zone = zone_of(pages or [self.listing], language)
        return to_yaml(
            {
                "name": page and name_of(page, {found.headline.title for found in self.titles.sightings}),
                "url": Commented("" if page else "A feed or a sitemap needs no title filter.", self.url),
                "feed": page and feed_of(page),
                "language": language,
                "timezone": Commented(zone.remark, zone.name),
                "fetch": {"strategy": self.strategy},
                "pagination": written(self.pagination),
                "filters": self._filters(),
                "groups": written(self.groups),
            }
        )

    def _filters(self) -> Commented:
        remarks = [f"No title filter: {self.titles.reason}."] if self.titles.reason else []
        if not self.content:
            remarks.append(
                "With no content filter, each article's text and slideshows are found automatically."
            )
        galleries = [
            Commented(UNSEEN_FORMATS_REMARK * (rule == UNSEEN_FORMATS), rule) for rule in self.galleries
        ]
        filters = {"title": self.titles.filters, "content": self.config.filters.content, "gallery": galleries}
        return Commented("\n".join(remarks), {kind: written(rules) for kind, rules in filters.items()})
