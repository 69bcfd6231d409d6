"""Drafts a section on the live site: tries its buttons and links, samples articles, and picks a strategy."""

from airflow_provider_monitor.capture.draft.content_filter import changing_parts, draft_content_filter
from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.capture.draft.gallery_filters import (
    AUTO_GALLERY,
    control_bar_selectors,
    draft_gallery_filters,
    lost_captions,
    slider_filters,
)
from airflow_provider_monitor.capture.site_probe import SiteProbe, urls_to_sample
from airflow_provider_monitor.capture.yaml_edit.write import Commented
from airflow_provider_monitor.config.fetching import Pagination, Strategy
from airflow_provider_monitor.config.filters import Filters, GalleryFilter, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.gallery import find_slides
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.extract.response.needs_browser import RenderReason, has_scripts, render_reason
from airflow_provider_monitor.extract.response.pagination import next_listing_page
from airflow_provider_monitor.fetch.fetcher import MAX_REDIRECTS, Fetcher
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.pipeline.crawl.comparison import FEWEST_IN_A_LIST

_FEW_STORIES = 4  # a page that scripts fill often comes with a teaser or two of its own
_MIN_SAMPLES = 2  # one page cannot show which of its names every article has
_READ_TWICE = 2  # articles
_SCROLL = Pagination(scroll=True)


async def draft_live(
    config: SectionConfig, hint: str | None, limit: int, max_requests: int | None, max_redirects: int | None
) -> tuple[SectionDraft, int]:
    """The draft, and the number of requests that it took."""
    hops = MAX_REDIRECTS if max_redirects is None else max_redirects
    async with Fetcher(config, max_requests=max_requests, max_redirects=hops) as fetcher:
        probe, url = SiteProbe(config, fetcher, []), config.url[0]
        draft = SectionDraft.from_listing(url, await fullest_listing(probe, url, hint), hint)
        draft.notes = probe.notes
        checks = LiveChecks(draft, probe, config.fetch.strategy)
        await checks.sample(urls_to_sample(await checks.check_listing(), limit))
        draft.strategy = checks.strategy()
    return draft, fetcher.requests


async def fullest_listing(probe: SiteProbe, url: str, hint: str | None) -> Html:
    """The page that a run would get, or the rendered one if scripts add a list of stories to it.

    A first run cannot know that stories are missing, so the draft then pins the browser.
    """
    titles = [TitleFilter(css=hint)] if hint else []
    first = await probe.listing(url, titles)
    if first.feed or first.html.page.rendered or not has_scripts(first.html):
        return first.html
    count, rendered = _story_count(first), await probe.try_listing(url, titles, render=True)
    gain = 1 if count < _FEW_STORIES else FEWEST_IN_A_LIST  # a story may be published between the requests
    return (rendered if rendered and _story_count(rendered) >= count + gain else first).html


def _story_count(listing: Listing) -> int:
    return len({headline.url for headline in listing.headlines()})


class LiveChecks:
    """Completes a draft with what only the live site can show."""

    def __init__(self, draft: SectionDraft, probe: SiteProbe, strategy: Strategy) -> None:
        self._draft, self._probe, self._strategy = draft, probe, strategy
        self._titles = draft.titles.filters
        self._browser_for: list[str] = []
        self._is_auto_enough = True

    async def check_listing(self, *, may_scroll: bool = True) -> list[Headline]:
        """Tries the pagination and the groups, and returns the headlines of the first two pages."""
        draft = self._draft
        if draft.listing.page.rendered and self._strategy == "auto":
            self._browser_for.append("the listing")
            with_filters = await self._probe.try_listing(draft.url, self._titles)
            self._is_auto_enough = with_filters is not None and with_filters.html.page.rendered
        headlines = Listing(draft.listing.page, draft.config).headlines()
        headlines += await self._try_pagination({headline.url for headline in headlines}, may_scroll)
        await self._render_for_groups()
        return headlines

    async def _try_pagination(self, seen: set[str], may_scroll: bool) -> list[Headline]:
        """The new headlines of the second page. A pagination that gives none makes way for scrolling."""
        draft, drafted = self._draft, self._draft.pagination
        if drafted:
            further = await (self._expand(drafted) if drafted.more else self._follow(drafted, seen))
            # A link that could not be followed stays in the draft. A button costs a browser, so it must work.
            if further or further is None:
                return further or []
            draft.notes.append(
                f"`{drafted.more or drafted.next}` brought no further story, so it is not drafted."
            )
        # Nothing in a page's markup says for certain that it grows, so that is tried.
        further = (
            await self._expand(_SCROLL)
            if may_scroll and draft.explanation and has_scripts(draft.listing)
            else []
        )
        draft.pagination = _SCROLL if further else None
        return further

    async def _expand(self, pagination: Pagination) -> list[Headline]:
        if further := await self._probe.added_by(pagination, self._draft.url, self._titles):
            self._browser_for.append("its button" if pagination.more else "scrolling")
        return further

    async def _follow(self, pagination: Pagination, seen: set[str]) -> list[Headline] | None:
        """The new headlines of the next page, or None if it could not be read."""
        first = self._draft.listing
        url = next_listing_page(first, pagination)
        if not (page := url and await self._probe.try_listing(url, self._titles, render=first.page.rendered)):
            return None
        further = [found for found in page.headlines() if found.url not in seen]
        if further and page.html.page.rendered and not first.page.rendered:
            self._browser_for.append("later pages")
        return further

    async def _render_for_groups(self) -> None:
        """Groups by position need the page's layout."""
        draft = self._draft
        if all(group.children for group in draft.groups):
            return
        if not draft.listing.page.rendered:
            if not (rendered := await self._probe.try_listing(draft.url, self._titles, render=True)):
                draft.notes.append("Without the browser, groups follow page order and not the screen.")
                return
            draft.listing = rendered.html
        self._browser_for.append("the groups by position")

    async def sample(self, urls: list[str]) -> None:
        draft = self._draft
        draft.articles = pages = [article[0] for article in await self._probe.articles(urls)]
        if any(html.page.rendered for html in pages):
            self._browser_for.append("articles")
        if len(pages) < _MIN_SAMPLES:
            return
        if self._probe.may_render:
            draft.articles = pages = await self._with_scripted_galleries(pages)
        sliders = await self._working_sliders(pages)
        changing = [css for rule, html in sliders.items() for css in control_bar_selectors(rule, html)]
        changing += await self._changing_parts(pages[:_READ_TWICE])
        draft.content = draft_content_filter(pages, changing=changing)
        draft.galleries = [*draft_gallery_filters(pages), *sliders]
        if draft.content:
            draft.galleries.append(AUTO_GALLERY)
        else:
            draft.notes.append("No stable selector gives the articles' text, so they are read automatically.")

    async def _with_scripted_galleries(self, pages: list[Html]) -> list[Html]:
        """The pages, with a rendered copy in place of one whose gallery is filled by a script."""
        config = SectionConfig(url=(self._draft.url,), filters=Filters(gallery=(AUTO_GALLERY,)))
        suspects = [html for html in pages if render_reason(html, config) is RenderReason.GALLERY]
        for html in suspects[:_READ_TWICE]:
            for rendered in (await self._read_with(AUTO_GALLERY, html))[:1]:
                if lost_captions(rendered, ()) > lost_captions(html, ()):
                    pages = [rendered if page is html else page for page in pages]
                    self._browser_for.append("galleries")
        return pages

    async def _working_sliders(self, pages: list[Html]) -> dict[GalleryFilter, Html]:
        """The sliders whose button or link gave further slides, each with its page."""
        working, suspects = {}, {rule: page for page in pages for rule in slider_filters(page)}
        for rule, html in suspects.items():
            read = await self._read_with(rule, html)
            if len(find_slides(read, [rule])) > len(find_slides([html], [rule])):
                working[rule] = html
                self._browser_for += ["sliders"] * bool(rule.click)
            else:
                failure = f"`{rule.click or rule.next}` gave no more slides"
                self._draft.notes.append(f"{html.url} seems to have a slider, but {failure}.")
        return working

    async def _read_with(self, rule: GalleryFilter, html: Html) -> list[Html]:
        return next(iter(await self._probe.articles([html.url], Filters(gallery=(rule,)))), [])

    async def _changing_parts(self, pages: list[Html]) -> list[str]:
        again = {first.url: first for first, *_ in await self._probe.articles([html.url for html in pages])}
        names = (css for html in pages if html.url in again for css in changing_parts(html, again[html.url]))
        return list(dict.fromkeys(names))

    def strategy(self) -> Commented:
        if self._strategy != "auto":
            return Commented("", self._strategy)
        if not self._browser_for:
            return Commented("", "http")
        needs = f"Needs the browser: {', '.join(dict.fromkeys(self._browser_for))}."
        if self._is_auto_enough:
            return Commented(f"{needs} The rest comes over HTTP.", "auto")
        return Commented(needs, "browser")
