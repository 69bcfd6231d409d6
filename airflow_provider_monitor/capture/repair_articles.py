"""Mends the rules for articles. The old filters stay behind the new ones, so old pages can be replayed."""

from collections import Counter
from collections.abc import Sequence

from airflow_provider_monitor.capture.content_filter import draft_content_filter
from airflow_provider_monitor.capture.gallery_filters import (
    UNSEEN_FORMATS,
    UNSEEN_FORMATS_REMARK,
    draft_gallery_filters,
    lost_captions,
    one_at_a_time,
)
from airflow_provider_monitor.capture.mending import Mending
from airflow_provider_monitor.capture.stored_pages import Pages
from airflow_provider_monitor.capture.yaml_text import Commented
from airflow_provider_monitor.config.filters import ContentFilter, GalleryFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.content import filtered_lines
from airflow_provider_monitor.extract.gallery import find_slides
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.locate import locate
from airflow_provider_monitor.pipeline.preview import story_in

_RECENT = 5
_MOST_SAMPLES = 16
_AGREEMENT = 0.9


class ArticleRepair:
    def __init__(self, section: Section, pages: Pages, mending: Mending) -> None:
        self._section, self._pages, self._mending = section, pages, mending
        self._content, self._gallery = list(section.filters.content), list(section.filters.gallery)
        self._missed = [
            html for html in pages.articles if self._content and not filtered_lines(html, self._content)
        ]

    def mend(self) -> None:
        has_new_layout = self._has_new_layout()
        if has_new_layout:
            self._mend_content()
        self._mend_galleries(has_new_layout)
        if has_new_layout:
            self._compare_with_delivered()
        self._check_fields()

    def _has_new_layout(self) -> bool:
        """One odd page is no redesign, unless the listing has changed too."""
        recent = self._pages.articles[:_RECENT]
        missed = [html in self._missed for html in recent]
        leading = [*missed, False].index(False)
        return leading >= (1 if self._mending.changes else 2) or sum(missed) > max(1, len(recent) / 2)

    def _mend_content(self) -> None:
        total, missed = len(self._pages.articles), self._missed
        self._mending.note(
            f"No content filter matches {len(missed)} of the {total} articles that were tried."
        )
        if not (rule := draft_content_filter(missed[:_MOST_SAMPLES], clutter=self._discarded_before())):
            self._mending.fail(
                "No durable selector gives their text. Remove `content` to read them automatically."
            )
            return
        rule = self._heir(rule)
        # A broad new selector may also match the old layout, which the old filters read better.
        matches_old = any(filtered_lines(html, [rule]) for html in self._pages.articles if html not in missed)
        self._content = [*self._content, rule] if matches_old else [rule, *self._content]
        self._mending.change(("filters", "content"), self._content)
        found = sum(bool(filtered_lines(html, [rule])) for html in missed)
        self._mending.note(f"New content filter `{rule}`: text on {found} of those {len(missed)}.")

    def _heir(self, rule: ContentFilter) -> ContentFilter:
        """It takes over the `discard` entries and the `next` link that still find something."""
        old = self._section.filters.content
        discard = dict.fromkeys([*rule.discard, *(part for each in old for part in each.discard)])
        working = [part for part in discard if any(locate(part, html) for html in self._missed)]
        onward = (
            each.next for each in old if each.next and any(locate(each.next, html) for html in self._missed)
        )
        return rule.model_copy(update={"discard": tuple(working), "next": next(onward, None)})

    def _discarded_before(self) -> set[str]:
        whole = [rule.model_copy(update={"discard": ()}) for rule in self._content]
        kept = {line for html in self._pages.articles for line in filtered_lines(html, self._content)}
        return {line for html in self._pages.articles for line in filtered_lines(html, whole)} - kept

    def _mend_galleries(self, has_new_layout: bool) -> None:
        old = self._section.filters.gallery
        pages = self._missed if has_new_layout else self._since_the_last_gallery()
        if not old or not (has_new_layout or any(lost_captions(html, old) for html in pages)):
            return
        new = draft_gallery_filters(pages, old)
        if any(rule.click or rule.next for rule in old):
            new += dict.fromkeys(
                r for html in pages if not find_slides([html], old) for r in one_at_a_time(html)
            )
        if any(rule.click for rule in old) and not any(rule.click for rule in new):
            self._mending.note("No clicked slider was seen in the new layout. Check its filter by hand.")
        for rule in new:
            slides = sum(len(find_slides([html], [rule])) for html in pages)
            self._mending.note(f"New gallery filter `{rule}`: {slides} slides that the old ones miss.")
        entries: list[GalleryFilter | Commented] = [*old, *new]
        if has_new_layout and len(new) < len(old) and UNSEEN_FORMATS not in old:
            new.append(UNSEEN_FORMATS)
            entries.append(Commented(UNSEEN_FORMATS_REMARK, UNSEEN_FORMATS))
            self._mending.note("Not every gallery format was seen in the new layout, so `auto` stands in.")
        if new:
            self._gallery += new
            self._mending.change(("filters", "gallery"), entries)

    def _since_the_last_gallery(self) -> Sequence[Html]:
        """Empty if the filters never matched, since then nothing shows that they broke."""
        articles = self._pages.articles
        matched = (place for place, html in enumerate(articles) if find_slides([html], self._gallery))
        return articles[: next(matched, len(articles) if self._mending.changes else 0)]

    def _compare_with_delivered(self) -> None:
        filters = self._section.filters.model_copy(
            update={"content": tuple(self._content), "gallery": tuple(self._gallery)}
        )
        mended, delivered = self._section.model_copy(update={"filters": filters}), self._pages.delivered
        pairs = [
            (story_in([html], mended).text, delivered[html.url])
            for html in self._missed
            if html.url in delivered
        ]
        if pairs:
            agreeing = sum(_share_within(text, document) >= _AGREEMENT for text, document in pairs)
            self._mending.note(
                f"The new text agrees with the delivered document on {agreeing} of {len(pairs)} articles."
            )

    def _check_fields(self) -> None:
        recent, older = self._pages.articles[:_RECENT], self._pages.articles[_RECENT:]
        for name, field in self._section.fields.items():
            is_gone = recent and not any(locate(field, html) for html in recent)
            if is_gone and (
                field.required or (self._mending.changes and any(locate(field, html) for html in older))
            ):
                report = self._mending.fail if field.required else self._mending.note
                report(
                    f"The field `{name}` finds nothing on the newest articles. It has to be mended by hand."
                )


def _share_within(text: str, document: str) -> float:
    """The document may be longer, since it holds an article's later pages too."""
    words = Counter(text.split())
    return (words & Counter(document.split())).total() / max(1, words.total())
