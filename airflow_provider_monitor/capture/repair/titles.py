"""Repairs title filters, by comparing today's listings with those on which the filters still worked."""

from collections.abc import Sequence
from functools import partial

from airflow_provider_monitor.capture.draft.title_filters import draft_title_filters
from airflow_provider_monitor.capture.repair.copies import ListingCopies
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch
from airflow_provider_monitor.config.filters import Locator, TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.auto.classify import story_links
from airflow_provider_monitor.extract.listing.cards.card import Cards
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.extract.listing.story_boxes import StoryBoxes
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter, exclusion
from airflow_provider_monitor.extract.selectors.derive import derive_selector
from airflow_provider_monitor.pipeline.crawl.comparison import A_FEW


class TitleRepair:
    def __init__(self, section: Section, copies: ListingCopies, patch: ConfigPatch) -> None:
        self._section, self._copies, self._patch = section, copies, patch
        self._titles, self._ignore = list(section.filters.title), list(section.ignore)

    def run(self) -> list[TitleFilter]:
        """The filters that the section has afterwards."""
        old = self._section.filters.title
        broken = self._broken()
        self._titles = [rule for rule in old if rule not in broken]
        for rule in broken:
            self._note_broken(rule)
        for html in self._copies.today:
            then = self._copies.last_working(broken, self._copies.earlier_copies(html))
            if then or (broken and html is self._copies.today[0]):
                self._draft_titles(html, then, broken)
        if broken and not self._copies.urls(self._titles, self._copies.today):
            self._patch.fail("No title filter can be proposed: the newest listing shows no list of articles.")
            return self._titles
        for html in dict.fromkeys([*self._copies.today, *self._copies.later_pages]):
            self._repair_missed(html)
        if self._titles != list(old):
            self._patch.change(("filters", "title"), self._titles)
        if self._ignore != list(self._section.ignore):
            self._patch.change(("ignore",), self._ignore)
        return self._titles

    def _broken(self) -> list[TitleFilter]:
        """The required filters that match nothing now. One that never matched counts only if none matches."""
        old, copies = self._section.filters.title, self._copies
        stopped = [rule for rule in old if not rule.optional and not copies.urls([rule], copies.today)]
        has_none = not copies.urls(old, copies.today)
        return [rule for rule in stopped if has_none or copies.last_working([rule], copies.earlier)]

    def _note_broken(self, rule: TitleFilter) -> None:
        copies, past = self._copies, ""
        # A later page of the listing may be the newest copy, but its count is not the one to compare.
        if then := copies.last_working([rule], [*copies.earlier_copies(copies.today[0]), *copies.earlier]):
            past = f"{len(copies.urls([rule], [then]))} on {then.page.fetched_at:%Y-%m-%d %H:%M} UTC and "
        matches_menu = apply_title_filter(rule, copies.today[0], self._section)
        now = "only links in menus" if matches_menu else "no headline"
        self._patch.note(f"The title filter `{rule}` gave {past}{now} on the newest listing.")

    def _repair_missed(self, html: Html) -> None:
        """Each box that a poll would report gets a filter or, if it was left out before, `ignore`."""
        if not (boxes := self._copies.compare(html, self._config()).missed):
            return
        unwanted, old = self._unwanted(html), self._section.filters.title
        for css in (box.selector for box in boxes if unwanted.issuperset(box.urls)):
            self._ignore.append(Locator(css=css))
            self._patch.note(f"`{css}` goes under `ignore`: the old filters left its stories out.")
        boxes = tuple(box for box in boxes if not unwanted.issuperset(box.urls))
        wanted = [url for box in boxes for url in box.urls]
        drafted = draft_title_filters(html, self._section, wanted).filters if wanted else ()
        found = self._copies.urls(drafted, [html])
        if found & unwanted or not found.issuperset(wanted):
            drafted = tuple(TitleFilter(css=box.selector) for box in boxes)
        for rule in drafted:
            count = len(self._copies.urls([rule], [html]) & set(wanted))
            successor = self._inheriting(rule, old, self._copies.earlier_copies(html)[:1])
            self._titles.append(successor.model_copy(update={"optional": count <= A_FEW}))
            gain = f"{count} stories on {html.url} that the others miss"
            self._patch.note(f"New title filter `{rule}`: {gain}.")

    def _config(self) -> Section:
        filters = self._section.filters.model_copy(update={"title": tuple(self._titles)})
        return self._section.model_copy(update={"filters": filters, "ignore": tuple(self._ignore)})

    def _unwanted(self, html: Html) -> set[str]:
        """The stories of the boxes that are left out on purpose, also where a redesign has renamed them."""
        copies, old = self._copies, self._section.filters.title
        listing, memory = Listing(html.page, self._section), copies.memory_of(html)
        urls = {each.headline.url for stories in listing.ignored.values() for each in stories}
        if not (then := copies.last_working(old, filter(copies.missed_nothing, copies.earlier_copies(html)))):
            return urls
        taken = copies.urls(old, [then])
        urls |= {link.url for link in story_links(then)} - taken
        headings = {heading for box in memory.left_out for heading in box.own_headings}
        kept = [each for each in listing.untaken if each.headline.url in taken]
        others = [each for each in listing.untaken if each.headline.url not in taken]
        boxes = StoryBoxes(listing.html, [*listing.taken, *kept], others)
        for box in memory.left_out:
            urls |= {each.headline.url for each in boxes.within(box, others)}
        for box, stories in boxes.describe(others):
            own = {each.headline.url for each in stories}
            if 2 * len(own & urls) >= len(own) or headings.intersection(box.own_headings):
                urls |= own
        return urls

    def _draft_titles(self, html: Html, then: Html | None, broken: Sequence[TitleFilter]) -> None:
        old, before = self._section.filters.title, [then] if then else []
        known = self._copies.urls(old, before)
        linked = {link.url for link in Cards(html).links_in(html.root)}
        wanted = ({link.url for link in story_links(html)} - self._unwanted(html)) | (known & linked)
        urls, kept = partial(self._copies.urls, pages=[html]), len(self._titles)
        successors = (self._with_fixed_group(rule, html, before, wanted) for rule in broken if rule.pocket)
        self._titles += filter(None, successors)
        if wanted - urls(self._titles):
            grouped = urls(rule for rule in self._titles if rule.pocket)
            for rule in draft_title_filters(html, self._section, wanted - grouped).filters:
                if urls([rule]) - urls(self._titles):
                    self._titles.append(self._inheriting(rule, broken, before))
        for rule in self._titles[kept:]:
            self._patch.note(f"New title filter `{rule}`: {len(urls([rule]))} headlines.")
        found = urls(self._titles)
        now = f"{html.url} now gives {len(found)} headlines"
        again = f"Of the {len(known & linked)} known URLs still on it, {len(known & found)} are found again."
        if then:
            self._patch.note(f"{now}, and gave {len(known)} before. {again}")
        else:
            self._patch.note(f"{now}; there is no earlier copy to compare with.")

    def _with_fixed_group(
        self, rule: TitleFilter, html: Html, before: list[Html], wanted: set[str]
    ) -> TitleFilter | None:
        """A successor for a filter that sets a group. It must match only that filter's own stories."""
        own, known = self._copies.urls([rule], before), self._copies.urls(self._section.filters.title, before)
        cards = Cards(html)
        links = [card.link.element for card in cards.distinct(html.root) if card.link.url in own]
        avoided = known - own
        others = [a.element for a in cards.links_in(html.root) if a.url in avoided or a.url not in wanted]
        if css := derive_selector(links, others):
            return TitleFilter(css=css, exclude=rule.exclude, pocket=rule.pocket)
        self._patch.note(f"The stories of `{rule}` cannot be told from the others, so its `pocket` is lost.")
        return None

    def _inheriting(
        self, rule: TitleFilter, broken: Sequence[TitleFilter], before: list[Html]
    ) -> TitleFilter:
        """The rule with the old `pocket` and `exclude`, but no pattern that would drop a kept story."""
        matches = self._copies.headline_matches(self._section.filters.title, before)
        kept = [match.headline for match in matches if not match.headline.excluded]
        patterns = dict.fromkeys(pattern for old in broken for pattern in old.exclude)
        exclude = tuple(p for p in patterns if not any(exclusion([p], headline) for headline in kept))
        pockets = {old.pocket for old in self._section.filters.title}
        pocket = pockets.pop() if len(pockets) == 1 else None
        return rule.model_copy(update={"exclude": exclude, "pocket": pocket})
