"""Mends the rules for listings, by comparing today's pages with those on which the rules still worked."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from airflow_provider_monitor.capture.groups import draft_groups
from airflow_provider_monitor.capture.mending import Mending
from airflow_provider_monitor.capture.pagination import draft_pagination
from airflow_provider_monitor.capture.selectors import derive_selectors
from airflow_provider_monitor.capture.stored_pages import key_of
from airflow_provider_monitor.capture.title_filters import draft_title_filters
from airflow_provider_monitor.config.filters import Group, TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.auto.headlines import story_links
from airflow_provider_monitor.extract.cards.card import Cards
from airflow_provider_monitor.extract.feed_markup import feed_markup
from airflow_provider_monitor.extract.groups import place
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.locate import select
from airflow_provider_monitor.extract.paging import next_listing_page
from airflow_provider_monitor.extract.titles import Sighting, apply_title_filter, exclusion
from airflow_provider_monitor.model.urls import url_key

_MOST_PAGES = 5
_FAR_FEWER = 3  # times; a page that is merely shorter today stays above this


class ListingRepair:
    def __init__(self, section: Section, listings: Sequence[Html], mending: Mending) -> None:
        self._section, self._mending = section, mending
        pages = [html for html in listings if feed_markup(html.page, section.encoding) is None]
        self._today = _current(pages, section)
        self._earlier = [html for html in pages if html not in self._today]
        self._found = cache(lambda rule, html: apply_title_filter(rule, html, section))
        self._titles = list(section.filters.title)

    def mend(self) -> None:
        if self._today:
            self._mend_titles()
            self._mend_groups(self._today[0])
            self._mend_pagination(self._today[0])
            self._mend_wait(self._today[0])

    def _mend_titles(self) -> None:
        old = self._section.filters.title
        stopped = [rule for rule in old if not rule.optional and not self._urls([rule], self._today)]
        has_none = not self._urls(old, self._today)
        broken = [rule for rule in stopped if has_none or self._last_working([rule], self._earlier)]
        self._titles = [rule for rule in old if rule not in broken]
        for rule in broken:
            then = self._last_working([rule], self._earlier)
            past = (
                f"{len(self._urls([rule], [then]))} on {then.page.fetched_at:%Y-%m-%d %H:%M} UTC and "
                if then
                else ""
            )
            self._mending.note(f"The title filter `{rule}` gave {past}no headline on the newest listing.")
        for html in self._today:
            past_copies = [other for other in self._earlier if key_of(other.page) == key_of(html.page)]
            then = self._last_working(broken, past_copies)
            if then or (broken and html is self._today[0]):
                self._draft_titles(html, then, broken)
            elif then := self._far_fuller(html, past_copies):
                self._draft_titles(html, then, old)
        if broken and not self._urls(self._titles, self._today):
            self._mending.fail(
                "No title filter can be proposed: the newest listing shows no list of articles."
            )
        elif self._titles != list(old):
            self._mending.change(("filters", "title"), self._titles)

    def _draft_titles(self, html: Html, then: Html | None, broken: Sequence[TitleFilter]) -> None:
        old, before = self._section.filters.title, [then] if then else []
        known = self._urls(old, before)
        unwanted = {link.url for page in before for link in story_links(page)} - known
        linked = {link.url for link in Cards(html).links_in(html.root)}
        wanted = ({link.url for link in story_links(html)} - unwanted) | (known & linked)
        new = [
            fixed for rule in broken if rule.pocket for fixed in self._pocketed(rule, html, before, wanted)
        ]
        if wanted - self._urls([*self._titles, *new], [html]):
            taken = self._urls([rule for rule in [*self._titles, *new] if rule.pocket], [html])
            for rule in draft_title_filters(html, self._section, sorted(wanted - taken)).filters:
                if self._urls([rule], [html]) - self._urls([*self._titles, *new], [html]):
                    new.append(self._heir(rule, broken, before))
        self._titles += new
        found = self._urls(self._titles, [html])
        for rule in new:
            self._mending.note(f"New title filter `{rule}`: {len(self._urls([rule], [html]))} headlines.")
        self._mending.note(
            f"{html.url} now gives {len(found)} headlines"
            + (f", and gave {len(known)} before." if then else "; there is no earlier copy to compare with.")
            + (
                f" Of the {len(known & linked)} known URLs still on it, {len(known & found)} are found again."
                if then
                else ""
            )
        )

    def _pocketed(
        self, rule: TitleFilter, html: Html, before: list[Html], wanted: set[str]
    ) -> Iterator[TitleFilter]:
        """A filter that sets a group is followed by its own stories, since it must not take the others'."""
        own, known = self._urls([rule], before), self._urls(self._section.filters.title, before)
        cards = Cards(html)
        links = [card.link for card in cards.distinct(html.root) if card.link.url in own]
        others = [
            link.element
            for link in cards.links_in(html.root)
            if link.url in known - own or link.url not in wanted
        ]
        selectors = derive_selectors([link.element for link in links], others, limit=1, strict=True)
        if not selectors:
            self._mending.note(
                f"The stories of `{rule}` cannot be told from the others, so its `pocket` is lost."
            )
        yield from (TitleFilter(css=css, exclude=rule.exclude, pocket=rule.pocket) for css in selectors)

    def _heir(self, rule: TitleFilter, broken: Sequence[TitleFilter], before: list[Html]) -> TitleFilter:
        """It takes over every `exclude` but one that would turn down a story which another filter kept."""
        kept = [
            s.headline
            for s in self._sightings(self._section.filters.title, before)
            if not s.headline.excluded
        ]
        patterns = dict.fromkeys(pattern for old in broken for pattern in old.exclude)
        exclude = tuple(p for p in patterns if not any(exclusion([p], headline) for headline in kept))
        pockets = {old.pocket for old in self._section.filters.title}
        return rule.model_copy(
            update={"exclude": exclude, "pocket": pockets.pop() if len(pockets) == 1 else None}
        )

    def _far_fuller(self, html: Html, past_copies: list[Html]) -> Html | None:
        count = max(1, len(self._urls(self._titles, [html])))
        then = next(
            (page for page in past_copies if len(self._urls(self._titles, [page])) >= _FAR_FEWER * count),
            None,
        )
        return then if then and len({link.url for link in story_links(html)}) >= _FAR_FEWER * count else None

    def _mend_groups(self, html: Html) -> None:
        old, sightings = self._section.groups, self._sightings(self._titles, [html])
        known = {
            group: {
                key
                for page in self._earlier
                for key in _keys([group], page, self._sightings(self._section.filters.title, [page]))
            }
            for group in old
            if not _keys([group], html, sightings)
        }
        broken = [group for group, keys in known.items() if keys or self._mending.changes]
        if not broken:
            return
        groups = [group for group in old if group not in broken]
        for drafted in draft_groups(html, sightings):
            heirs = [drafted.model_copy(update={"prefix": group.prefix}) for group in broken]
            heir = max(
                heirs, key=lambda each: len(_keys([each], html, sightings) & set().union(*known.values()))
            )
            if keys := _keys([*groups, heir], html, sightings) - _keys(groups, html, sightings):
                groups.append(heir)
                again = keys & set().union(*known.values())
                self._mending.note(
                    f"New group `{heir.selector}`: {', '.join(sorted(keys))} ({len(again)} known)."
                )
        if len(groups) + len(broken) > len(old):
            self._mending.change(("groups",), groups)
        else:
            self._mending.note(
                f"The group `{broken[0].selector}` holds no headline, and no other headings were found."
            )

    def _mend_pagination(self, html: Html) -> None:
        old = self._section.pagination
        if (
            not old
            or old.scroll
            or (select(old.more, html.root) if old.more else next_listing_page(html, old))
        ):
            return
        if new := draft_pagination(html, self._urls(self._titles, [html])):
            self._mending.change(("pagination", "next"), new.next)
            self._mending.change(("pagination", "more"), new.more)
            self._mending.note(f"The pagination leads nowhere. New: `{new.more or new.next}`.")

    def _mend_wait(self, html: Html) -> None:
        css = self._section.fetch.wait_for
        if css and self._mending.changes and not select(css, html.root):
            self._mending.change(("fetch", "wait_for"), None)
            self._mending.note(
                f"`wait_for: {css}` is gone from the page. The browser now waits for a title filter."
            )

    def _last_working(self, rules: Sequence[TitleFilter], pages: Sequence[Html]) -> Html | None:
        return next((html for html in pages if self._urls(rules, [html])), None)

    def _sightings(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> list[Sighting]:
        return [sighting for rule in rules for html in pages for sighting in self._found(rule, html)]

    def _urls(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> set[str]:
        return {sighting.headline.url for sighting in self._sightings(rules, pages)}


def _current(pages: Sequence[Html], section: Section) -> list[Html]:
    """The newest copy of each start page, and of the pools' pages that were read after them."""
    newest = {key_of(html.page): html for html in reversed(pages)}
    starts = [newest[key] for key in map(url_key, section.url) if key in newest]
    since = min((html.page.fetched_at for html in starts), default=None)
    pooled = [
        h
        for h in newest.values()
        if section.pools and h not in starts and since and h.page.fetched_at >= since
    ]
    return starts + pooled[:_MOST_PAGES]


def _keys(groups: Sequence[Group], html: Html, sightings: list[Sighting]) -> set[str]:
    return {found.pocket.key for found in place([s.element for s in sightings], html, groups) if found.pocket}
