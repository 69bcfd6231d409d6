"""Mends title filters, by comparing today's listings with those on which the filters still worked."""

from collections.abc import Iterator, Sequence

from airflow_provider_monitor.capture.listing_copies import ListingCopies
from airflow_provider_monitor.capture.mending import Mending
from airflow_provider_monitor.capture.title_filters import draft_title_filters
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.auto.headlines import story_links
from airflow_provider_monitor.extract.cards.card import Cards
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.selectors.derive import derive_selectors
from airflow_provider_monitor.extract.titles import exclusion

_FAR_FEWER = 3  # times; a page that is merely shorter today stays above this


class TitleRepair:
    def __init__(self, section: Section, copies: ListingCopies, mending: Mending) -> None:
        self._section, self._copies, self._mending = section, copies, mending
        self._titles = list(section.filters.title)

    def mend(self) -> list[TitleFilter]:
        """The filters that the section has afterwards."""
        old = self._section.filters.title
        broken = self._broken()
        self._titles = [rule for rule in old if rule not in broken]
        for rule in broken:
            self._note_break(rule)
        for html in self._copies.today:
            self._mend_on(html, broken)
        if broken and not self._copies.urls(self._titles, self._copies.today):
            self._mending.fail(
                "No title filter can be proposed: the newest listing shows no list of articles."
            )
        elif self._titles != list(old):
            self._mending.change(("filters", "title"), self._titles)
        return self._titles

    def _broken(self) -> list[TitleFilter]:
        """One that has never matched is not broken, unless no other matches either."""
        old, copies = self._section.filters.title, self._copies
        stopped = [rule for rule in old if not rule.optional and not copies.urls([rule], copies.today)]
        has_none = not copies.urls(old, copies.today)
        return [rule for rule in stopped if has_none or copies.last_working([rule], copies.earlier)]

    def _note_break(self, rule: TitleFilter) -> None:
        copies, past = self._copies, ""
        # A later page of the listing may be the newest copy, but its count is not the one to compare.
        if then := copies.last_working([rule], [*copies.earlier_copies(copies.today[0]), *copies.earlier]):
            past = f"{len(copies.urls([rule], [then]))} on {then.page.fetched_at:%Y-%m-%d %H:%M} UTC and "
        self._mending.note(f"The title filter `{rule}` gave {past}no headline on the newest listing.")

    def _mend_on(self, html: Html, broken: Sequence[TitleFilter]) -> None:
        past_copies = self._copies.earlier_copies(html)
        then = self._copies.last_working(broken, past_copies)
        if then or (broken and html is self._copies.today[0]):
            self._draft_titles(html, then, broken)
        elif then := self._far_fuller(html, past_copies):
            self._draft_titles(html, then, self._section.filters.title)

    def _draft_titles(self, html: Html, then: Html | None, broken: Sequence[TitleFilter]) -> None:
        old, before = self._section.filters.title, [then] if then else []
        known = self._copies.urls(old, before)
        unwanted = {link.url for page in before for link in story_links(page)} - known
        linked = {link.url for link in Cards(html).links_in(html.root)}
        wanted = ({link.url for link in story_links(html)} - unwanted) | (known & linked)
        new = [
            fixed for rule in broken if rule.pocket for fixed in self._pocketed(rule, html, before, wanted)
        ]
        if wanted - self._copies.urls([*self._titles, *new], [html]):
            taken = self._copies.urls([rule for rule in [*self._titles, *new] if rule.pocket], [html])
            for rule in draft_title_filters(html, self._section, sorted(wanted - taken)).filters:
                if self._copies.urls([rule], [html]) - self._copies.urls([*self._titles, *new], [html]):
                    new.append(self._heir(rule, broken, before))
        self._titles += new
        self._note_yield(html, new, known if then else None, linked)

    def _note_yield(
        self, html: Html, new: list[TitleFilter], known: set[str] | None, linked: set[str]
    ) -> None:
        for rule in new:
            self._mending.note(
                f"New title filter `{rule}`: {len(self._copies.urls([rule], [html]))} headlines."
            )
        found = self._copies.urls(self._titles, [html])
        now = f"{html.url} now gives {len(found)} headlines"
        if known is None:
            self._mending.note(f"{now}; there is no earlier copy to compare with.")
        else:
            again = (
                f"Of the {len(known & linked)} known URLs still on it, {len(known & found)} are found again."
            )
            self._mending.note(f"{now}, and gave {len(known)} before. {again}")

    def _pocketed(
        self, rule: TitleFilter, html: Html, before: list[Html], wanted: set[str]
    ) -> Iterator[TitleFilter]:
        """A filter that sets a group is followed by its own stories, since it must not take the others'."""
        own, known = self._copies.urls([rule], before), self._copies.urls(self._section.filters.title, before)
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
            for s in self._copies.sightings(self._section.filters.title, before)
            if not s.headline.excluded
        ]
        patterns = dict.fromkeys(pattern for old in broken for pattern in old.exclude)
        exclude = tuple(p for p in patterns if not any(exclusion([p], headline) for headline in kept))
        pockets = {old.pocket for old in self._section.filters.title}
        return rule.model_copy(
            update={"exclude": exclude, "pocket": pockets.pop() if len(pockets) == 1 else None}
        )

    def _far_fuller(self, html: Html, past_copies: list[Html]) -> Html | None:
        many = _FAR_FEWER * max(1, len(self._copies.urls(self._titles, [html])))
        then = next(
            (page for page in past_copies if len(self._copies.urls(self._titles, [page])) >= many), None
        )
        return then if then and len({link.url for link in story_links(html)}) >= many else None
