"""A section's draft: its rules so far, its YAML, and the choice of its name and feed."""

import re
from dataclasses import dataclass, field
from typing import Any

from airflow_provider_monitor.capture.draft.gallery_filters import AUTO_GALLERY, COMMENTED_AUTO_GALLERY
from airflow_provider_monitor.capture.draft.groups import draft_groups
from airflow_provider_monitor.capture.draft.ignore import ignore_entries, not_ignored, quoted
from airflow_provider_monitor.capture.draft.page_name import section_name
from airflow_provider_monitor.capture.draft.time_zone import guess_zone
from airflow_provider_monitor.capture.draft.title_filters import TitleDraft, draft_without_sponsored
from airflow_provider_monitor.capture.yaml_edit.write import Commented, to_yaml, written
from airflow_provider_monitor.config.fetching import Pagination
from airflow_provider_monitor.config.filters import ContentFilter, Filters, GalleryFilter, Group, Locator
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData, language_of
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.auto.classify import Explanation
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.feeds import advertised_feeds, read_feed
from airflow_provider_monitor.extract.selectors.pagination import draft_pagination
from airflow_provider_monitor.model.urls import registrable_domain, same_site, url_key

_MAX_EXAMPLES = 5
_MAX_URL_LENGTH = 200
_NO_CONTENT_FILTER = "With no content filter, each article's text and slideshows are found automatically."
_NOT_THE_SECTION = re.compile(
    r"/(?:category|categories|sections?|topics?|tags?)(?=/)|/page/\d+$|\.\w{3,5}$|&(?:utm_\w+|paged?)=[^&]*"
)


@dataclass
class SectionDraft:
    url: str
    listing: Html
    explanation: Explanation | None = None
    """None for a feed."""
    titles: TitleDraft = field(default_factory=TitleDraft)
    groups: list[Group] = field(default_factory=list)
    pagination: Pagination | None = None
    ignored: dict[Locator, str] = field(default_factory=dict)
    """The entries of `ignore`, each with its comment."""
    hint: str | None = None
    feed: str | None = None
    """The section's own."""
    articles: list[Html] = field(default_factory=list)
    content: ContentFilter | None = None
    galleries: list[GalleryFilter] = field(default_factory=list)
    strategy: Commented | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_listing(cls, url: str, listing: Html, hint: str | None) -> "SectionDraft":
        """A draft of the rules that the listing alone shows."""
        config = SectionConfig(url=(url,))
        if not listing.page.rendered and read_feed(listing.page, config):
            return cls(url, listing)
        found = Explanation(listing, config)
        titles, paid = draft_without_sponsored(listing, config, found, hint)
        groups = draft_groups(listing, titles.headline_matches)
        pagination = draft_pagination(listing, found.segmenters)
        draft = cls(url, listing, found, titles, groups, pagination, paid if titles.filters else {}, hint)
        draft.feed = section_feed(listing)
        if hint:
            draft.ignored |= ignore_entries(draft.untaken(), titles.elements, listing)
        return draft

    def untaken(self) -> list[Anchor]:
        """The stories that are neither taken nor ignored. Empty if there is no title filter."""
        if not (self.explanation and self.titles.filters):
            return []
        taken = {url_key(match.headline.url) for match in self.titles.headline_matches}
        links = [link for link in self.explanation.links if url_key(link.url) not in taken]
        return not_ignored(links, self.ignored, self.explanation.html)

    @property
    def config(self) -> SectionConfig:
        """The rules so far, for trying them on further pages."""
        content = (self.content,) if self.content else ()
        filters = Filters(title=self.titles.filters, content=content, gallery=tuple(self.galleries))
        return SectionConfig(url=(self.url,), filters=filters, pagination=self.pagination)

    def text(self) -> str:
        return to_yaml(self.values())

    def values(self) -> dict[str, Any]:
        """The file's keys, with their comments."""
        page = self.listing if self.explanation else None
        pages = [page, *self.articles] if page else self.articles
        language = next(filter(None, (language_of(StructuredData(html)) for html in pages)), None)
        titles = {match.headline.title for match in self.titles.headline_matches}
        return {
            "name": page and section_name(page, titles),
            "url": Commented("" if page else "A feed or a sitemap needs no title filter.", self.url),
            "feed": page and self._feed(page),
            "watch": "auto",
            "language": language,
            "timezone": guess_zone(pages or [self.listing], language),
            "fetch": {"strategy": self.strategy},
            "pagination": written(self.pagination),
            "filters": self._filters(),
            "ignore": written([Commented(comment, locator) for locator, comment in self.ignored.items()]),
            "unmatched": self._unmatched(),
            "groups": written(self.groups),
        }

    def _feed(self, page: Html) -> Commented:
        """The `feed` entry. A feed that lists more than was asked for is only named in a comment."""
        if self.feed and not (self.hint and self.titles.filters):
            return Commented("", self.feed)
        wider = self.feed or next(iter(story_feeds(page)), None)
        return Commented(f"No feed: {wider} may list more than this section." if wider else "")

    def _unmatched(self) -> Commented | None:
        """Has polls collect the wanted stories that no filter takes. The first would exclude their boxes."""
        stories = list({link.url: quoted(link.text or link.url) for link in self.untaken()}.values())
        lines = [f"  {story}" for story in stories[:_MAX_EXAMPLES]]
        lead = f"No filter takes {len(stories)} of the page's stories, since no stable selector matches them:"
        return Commented("\n".join([lead, *lines]), "collect") if stories else None

    def _filters(self) -> Commented:
        comments = [f"No title filter: {self.titles.reason}."] if self.titles.reason else []
        if not self.content:
            comments.append(_NO_CONTENT_FILTER)
        galleries = [COMMENTED_AUTO_GALLERY if rule == AUTO_GALLERY else rule for rule in self.galleries]
        filters = {"title": self.titles.filters, "content": self.config.filters.content, "gallery": galleries}
        return Commented("\n".join(comments), {kind: written(rules) for kind, rules in filters.items()})


def section_feed(html: Html) -> str | None:
    """The section's own feed. A section often names the whole site's too, or only that."""
    feeds, page = story_feeds(html), UrlFeatures.of(html.url)
    section = _words(f"{_NOT_THE_SECTION.sub('', page.path)} {_NOT_THE_SECTION.sub('', f'&{page.query}')}")
    by_address = (url for url in feeds if _has_words_of_section(url, html.url, section))
    # Where feeds go by number, their titles tell them apart.
    titles = {html.resolve(link.get("href")): link.get("title", "") for link in html.root.iter("link")}
    by_title = (url for url in feeds if section and _words(titles[url]) - {"rss", "feed"} == section)
    return next(by_address, None) or (next(by_title, None) if len(feeds) > 1 else None)


def story_feeds(html: Html) -> list[str]:
    """The feeds that a page names, without those of readers' comments."""
    feeds = (url for url in advertised_feeds(html) if len(url) <= _MAX_URL_LENGTH)
    return [url for url in feeds if "comments" not in _words(url) - _words(html.url)]


def _has_words_of_section(feed_url: str, page_url: str, section: set[str]) -> bool:
    """Whether the feed's address has all the section's words. A subdomain is a section of its site."""
    feed, page = UrlFeatures.of(feed_url), UrlFeatures.of(page_url)
    words = _words(f"{feed.path} {feed.query}")
    if feed.host != page.host and same_site(feed_url, page_url):
        subdomain = page.host.removesuffix(registrable_domain(page.host))
        return section | _words(subdomain) <= words | _words(feed.host)
    return section <= words


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
