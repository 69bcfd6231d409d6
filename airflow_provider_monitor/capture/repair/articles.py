"""Repairs content and gallery filters. The old ones stay beside the new, so old pages can be replayed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from airflow_provider_monitor.capture.draft.content_filter import draft_content_filter
from airflow_provider_monitor.capture.draft.gallery_filters import (
    AUTO_GALLERY,
    COMMENTED_AUTO_GALLERY,
    draft_gallery_filters,
    lost_captions,
    slider_filters,
)
from airflow_provider_monitor.capture.repair.copies import ArticleCopies
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch
from airflow_provider_monitor.config.filters import ContentFilter, Locator
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.article.auto.body import find_body
from airflow_provider_monitor.extract.article.content_filter import filtered_content, filtered_lines
from airflow_provider_monitor.extract.article.filter_checks import boilerplate_in
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.gallery.gallery import find_slides
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.pipeline.run_kinds.preview import article_in

_ENOUGH_TO_CHECK = 3
_ENOUGH_TO_DRAFT = 6  # an advert or a teaser box may stand in only half of the articles
_MAX_SAMPLES = 16
_AGREEMENT = 0.9
_TRY_AGAIN = "Run `monitor repair` again when more stories have come."


class ArticleRepair:
    def __init__(self, section: Section, copies: ArticleCopies, patch: ConfigPatch) -> None:
        self._section, self._copies, self._patch = section, copies, patch
        self._content, self._gallery = list(section.filters.content), list(section.filters.gallery)
        self._missed, self._all = copies.missed, copies.all

    def run(self) -> None:
        if has_new_layout := self._copies.has_new_layout:
            self._repair_content()
        self._discard_boilerplate()
        self._repair_galleries(has_new_layout)
        if has_new_layout:
            self._compare_with_delivered()
        elif self._copies.has_new_listing or not self._copies.today:
            self._report_unchecked()

    def _report_unchecked(self) -> None:
        fields = self._section.fields
        kinds = {"content filters": self._content, "gallery filters": self._gallery, "fields": fields}
        if not (used := [kind for kind, rules in kinds.items() if rules]):
            return
        rules = " and ".join(filter(None, (", ".join(used[:-1]), used[-1])))
        new = [html for html in self._copies.since_redesign if html not in self._missed]
        if not self._copies.today:
            self._patch.warn(f"The {rules} are unchecked: there is no article to try them on.")
        elif len(new) < _ENOUGH_TO_CHECK:
            self._patch.warn(
                f"The {rules} are unchecked. The listing has changed, but {len(new) or 'none'} of the"
                f" {len(self._copies.today)} articles tried can be shown to be newer than that, and older"
                f" stories may keep the old layout. {_TRY_AGAIN}"
            )
        elif partly := [article for html in new if (article := self._article(html)).uncaptured]:
            self._patch.warn(
                f"{len(partly)} of {len(new)} articles from after the listing changed have text that no"
                f" filter takes, such as “{partly[0].uncaptured[0][:80]}” in {partly[0].url}."
            )
        elif self._patch.changes:
            self._patch.note(f"The {rules} were tried on {len(new)} articles from after the listing changed.")

    def _repair_content(self) -> None:
        total, missed = len(self._copies.today), self._missed
        self._patch.note(f"No content filter matches {len(missed)} of the {total} articles that were tried.")
        if not (rule := draft_content_filter(missed[:_MAX_SAMPLES], boilerplate=self._discarded_before())):
            advice = "Remove `content` to read them automatically."
            self._patch.fail(f"No stable selector gives their text. {advice}")
            return
        rule = self._inheriting(rule)
        # A broad new selector may also match the old layout, which the old filters read better.
        matches_old = any(filtered_lines(h, [rule]) for h in self._all if filtered_lines(h, self._content))
        self._content = [*self._content, rule] if matches_old else [rule, *self._content]
        self._patch.change(("filters", "content"), self._content)
        found = sum(bool(filtered_lines(html, [rule])) for html in missed)
        self._patch.note(f"New content filter `{rule}`: text on {found} of those {len(missed)}.")
        if found < _ENOUGH_TO_DRAFT:
            self._patch.warn(
                f"The new content filter rests on too few articles ({found}, where {_ENOUGH_TO_DRAFT} are"
                f" needed), so its `discard` may lack adverts and boxes that others have. {_TRY_AGAIN}"
            )

    def _discard_boilerplate(self) -> None:
        """Adds boilerplate boxes to `discard`. A filter may still match when its `discard` does not."""
        contents = [c for html in self._copies.today if (c := filtered_content(html, self._content))]
        for place, rule in enumerate(self._content):
            own = [content for content in contents if content.rule is rule]
            boxes = {box.selector: (box, each.html) for each in own for box in boilerplate_in(each)}
            for css, (box, html) in boxes.items():
                old = self._content[place]
                new = css and old.model_copy(update={"discard": (*old.discard, Locator(css=css))})
                if new and not any(_loses_text(old, new, each.html) for each in own):
                    self._content[place] = new
                    self._patch.change(("filters", "content"), self._content)
                    self._patch.note(f"New in the `discard` of `{rule}`: {box}, as in {html.url}.")
                else:
                    self._patch.warn(
                        f"The text of {html.url} holds {box}, which no selector was found to discard safely."
                    )

    def _inheriting(self, rule: ContentFilter) -> ContentFilter:
        """The rule with the old filters' `discard` entries and `next` link, where they still match."""
        old = self._section.filters.content
        discard = dict.fromkeys([*rule.discard, *(part for each in old for part in each.discard)])
        onward = next(self._still_matching(each.next for each in old), None)
        return rule.model_copy(update={"discard": tuple(self._still_matching(discard)), "next": onward})

    def _still_matching(self, locators: Iterable[Locator | None]) -> Iterator[Locator]:
        return (each for each in locators if each and any(locate(each, html) for html in self._missed))

    def _discarded_before(self) -> set[str]:
        """The lines that the old filters' `discard` removed."""
        whole = [rule.model_copy(update={"discard": ()}) for rule in self._content]
        kept = {line for html in self._all for line in filtered_lines(html, self._content)}
        return {line for html in self._all for line in filtered_lines(html, whole)} - kept

    def _repair_galleries(self, has_new_layout: bool) -> None:
        old = self._section.filters.gallery
        pages = self._missed if has_new_layout else self._since_the_last_gallery()
        if not old or not (has_new_layout or any(lost_captions(html, old) for html in pages)):
            return
        new = draft_gallery_filters(pages, old)
        if any(rule.click or rule.next for rule in old):
            unread = (html for html in pages if not find_slides([html], old))
            new += dict.fromkeys(rule for html in unread for rule in slider_filters(html))
        if any(rule.click for rule in old) and not any(rule.click for rule in new):
            self._patch.warn("No clicked slider was seen in the new layout. Check its filter by hand.")
        for rule in new:
            slides = sum(len(find_slides([html], [rule])) for html in pages)
            self._patch.note(f"New gallery filter `{rule}`: {slides} slides that the old ones miss.")
        if has_new_layout and len(new) < len(old) and AUTO_GALLERY not in old:
            new.append(AUTO_GALLERY)
            self._patch.note("Not every gallery format was seen in the new layout, so `auto` is added.")
        if new:
            self._gallery += new
            entries = [COMMENTED_AUTO_GALLERY if rule == AUTO_GALLERY else rule for rule in new]
            self._patch.change(("filters", "gallery"), [*old, *entries])

    def _since_the_last_gallery(self) -> Sequence[Html]:
        """The articles newer than the last match. With no match: all if a rule was repaired, else none."""
        articles = self._copies.today
        matched = (place for place, html in enumerate(articles) if find_slides([html], self._gallery))
        return articles[: next(matched, len(articles) if self._patch.changes else 0)]

    def _article(self, html: Html) -> Article:
        """What the proposed filters make of the page."""
        proposed = {"content": tuple(self._content), "gallery": tuple(self._gallery)}
        filters = self._section.filters.model_copy(update=proposed)
        return article_in([html], self._section.model_copy(update={"filters": filters}))

    def _compare_with_delivered(self) -> None:
        pairs = [(html, document) for html in self._missed if (document := self._copies.document_of(html))]
        if shares := [_share_within(self._article(html).text, document.text) for html, document in pairs]:
            agreeing = f"{sum(share >= _AGREEMENT for share in shares)} of {len(shares)}"
            self._patch.note(f"The new text agrees with the delivered document on {agreeing} articles.")


def _loses_text(old: ContentFilter, new: ContentFilter, html: Html) -> bool:
    """Whether the new filter drops a line that automatic extraction keeps."""
    gone = set(filtered_lines(html, [old])) - set(filtered_lines(html, [new]))
    kept = " ".join(filtered_lines(html, [new]))
    return bool(gone) and any(
        line in gone and line not in kept for line in find_body(ArticlePage(html)).lines()
    )


def _share_within(text: str, document: str) -> float:
    """The share of the text's words that the document has. The document may also hold later pages."""
    words = Counter(text.split())
    return (words & Counter(document.split())).total() / max(1, words.total())
