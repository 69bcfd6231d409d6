"""Completes a draft on the live site: tries its buttons and links, and samples articles."""

from airflow_provider_monitor.capture.draft.content_filter import changing_parts, draft_content_filter
from airflow_provider_monitor.capture.draft.draft import Draft
from airflow_provider_monitor.capture.draft.gallery_filters import (
    UNSEEN_FORMATS,
    controls_of,
    draft_gallery_filters,
    lost_captions,
    one_at_a_time,
)
from airflow_provider_monitor.capture.site_probe import SiteProbe, worth_sampling
from airflow_provider_monitor.capture.yaml_edit.write import Commented
from airflow_provider_monitor.config.fetching import Pagination
from airflow_provider_monitor.config.filters import Filters, GalleryFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.gallery import find_slides
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.extract.response.needs_browser import RenderReason, render_reason
from airflow_provider_monitor.extract.response.pagination import next_listing_page
from airflow_provider_monitor.fetch.fetcher import MAX_REDIRECTS, Fetcher
from airflow_provider_monitor.model.headline import Headline

_FEWEST_SAMPLES = 2  # one page cannot show which of its names every article has
_READ_TWICE = 2


async def survey(
    config: SectionConfig, hint: str | None, limit: int, max_requests: int | None, max_redirects: int | None
) -> tuple[Draft, int]:
    """The draft, and the number of requests that it took."""
    hops = MAX_REDIRECTS if max_redirects is None else max_redirects
    async with Fetcher(config, max_requests=max_requests, max_redirects=hops) as fetcher:
        notes: list[str] = []
        scout = SiteProbe(config, fetcher, notes)
        draft = Draft.of(config.url[0], await scout.listing(config.url[0], hint), hint)
        draft.notes = notes
        await _Survey(draft, scout, config).complete(limit)
    return draft, fetcher.requests


class _Survey:
    def __init__(self, draft: Draft, scout: SiteProbe, config: SectionConfig) -> None:
        self._draft, self._scout, self._fetch = draft, scout, config.fetch
        self._browser_for = ["the listing"] if draft.listing.page.rendered else []

    async def complete(self, limit: int) -> None:
        headlines = self._headlines(self._draft.listing)
        headlines += await self._try_pagination({headline.url for headline in headlines})
        await self._try_positions()
        await self._sample(worth_sampling(headlines, limit))
        self._draft.strategy = self._strategy()

    async def _try_pagination(self, seen: set[str]) -> list[Headline]:
        """A link that could not be followed stays in the draft. A button costs a browser, so it must work."""
        draft, pagination = self._draft, self._draft.pagination
        if not pagination:
            return []
        page = await self._second_page(pagination)
        further = [found for found in self._headlines(page) if found.url not in seen] if page else []
        if not further and (page or pagination.more):
            draft.notes.append(
                f"`{pagination.more or pagination.next}` brought no further story, so there is no pagination."
            )
            draft.pagination = None
        elif pagination.more:
            self._browser_for.append("its button")
        return further

    async def _second_page(self, pagination: Pagination) -> Html | None:
        draft, scout = self._draft, self._scout
        if pagination.more:
            return await scout.after_click(draft.url, pagination.more) if scout.may_render else None
        url = next_listing_page(draft.listing, pagination)
        return await scout.later_page(url, rendered=draft.listing.page.rendered) if url else None

    async def _try_positions(self) -> None:
        draft = self._draft
        if all(group.children for group in draft.groups):
            return
        laid_out = draft.listing if draft.listing.page.rendered else await self._scout.rendered(draft.url)
        if laid_out:
            draft.listing = laid_out
            self._browser_for.append("the groups by position")
        else:
            draft.notes.append("Without the browser, groups follow page order and not the screen.")

    async def _sample(self, urls: list[str]) -> None:
        draft = self._draft
        draft.articles = pages = [article.pages[0] for article in await self._scout.articles(urls)]
        if any(html.page.rendered for html in pages):
            self._browser_for.append("articles")
        if len(pages) < _FEWEST_SAMPLES:
            return
        draft.articles = pages = await self._with_scripted_galleries(pages)
        sliders = await self._sliders(pages)
        changing = [css for rule, html in sliders.items() for css in controls_of(rule, html)]
        changing += await self._changing(pages[:_READ_TWICE])
        draft.content = draft_content_filter(pages, changing=changing)
        draft.galleries = [*draft_gallery_filters(pages), *sliders]
        if not draft.content:
            draft.notes.append(
                "No durable selector gives the articles' text, so they are read automatically."
            )
        else:
            draft.galleries.append(UNSEEN_FORMATS)

    async def _with_scripted_galleries(self, pages: list[Html]) -> list[Html]:
        """An empty box that is named like a gallery may be filled by a script."""
        trial = self._trial(UNSEEN_FORMATS)
        suspects = [
            html
            for html in pages
            if self._scout.may_render and render_reason(html, trial) is RenderReason.GALLERY
        ]
        for html in suspects[:_READ_TWICE]:
            for rendered in (await self._read_with(UNSEEN_FORMATS, html))[:1]:
                if lost_captions(rendered, ()) > lost_captions(html, ()):
                    pages = [rendered if page is html else page for page in pages]
                    self._browser_for.append("galleries")
        return pages

    async def _read_with(self, rule: GalleryFilter, html: Html) -> list[Html]:
        articles = await self._scout.articles([html.url], self._trial(rule))
        return articles[0].pages if articles else []

    def _trial(self, rule: GalleryFilter) -> SectionConfig:
        return SectionConfig(url=(self._draft.url,), fetch=self._fetch, filters=Filters(gallery=(rule,)))

    async def _changing(self, pages: list[Html]) -> list[str]:
        again = {a.pages[0].url: a.pages[0] for a in await self._scout.articles([html.url for html in pages])}
        names = (css for html in pages if html.url in again for css in changing_parts(html, again[html.url]))
        return list(dict.fromkeys(names))

    async def _sliders(self, pages: list[Html]) -> dict[GalleryFilter, Html]:
        """The sliders that gave further slides when they were worked, each with its page."""
        proven, suspects = {}, {rule: page for page in pages for rule in one_at_a_time(page)}
        for rule, html in suspects.items():
            read = await self._read_with(rule, html)
            if len(find_slides(read, [rule])) > len(find_slides([html], [rule])):
                proven[rule] = html
                self._browser_for += ["sliders"] * bool(rule.click)
            else:
                self._draft.notes.append(
                    f"{html.url} seems to have a slider, but `{rule.click or rule.next}` gave no more slides."
                )
        return proven

    def _strategy(self) -> Commented:
        if self._fetch.strategy != "auto":
            return Commented("", self._fetch.strategy)
        if not self._browser_for:
            return Commented("", "http")
        needs = f"Needs the browser: {', '.join(dict.fromkeys(self._browser_for))}."
        # `auto` renders a listing only when a required title filter finds nothing without the browser.
        plain = self._scout.plain and Listing(self._scout.plain.page, self._draft.config)
        required = [str(rule) for rule in self._draft.titles.filters if not rule.optional]
        if "the listing" in self._browser_for and plain and all(map(plain.matches.get, required)):
            return Commented(needs, "browser")
        return Commented(f"{needs} The rest comes over HTTP.", "auto")

    def _headlines(self, html: Html) -> list[Headline]:
        return Listing(html.page, self._draft.config).headlines()
