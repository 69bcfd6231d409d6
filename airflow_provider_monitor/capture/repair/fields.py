"""Repairs a field, by finding the place that gives the values that it gave before."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from operator import eq
from typing import Any

from airflow_provider_monitor.capture.repair.copies import ArticleCopies
from airflow_provider_monitor.capture.repair.field_locators import (
    are_alike,
    clue_words,
    find_locators,
    has_digits,
    same_kind_test,
    tag_at,
    union_locator,
    value_text,
    value_texts,
    with_locator,
    words_about,
)
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch
from airflow_provider_monitor.capture.yaml_edit.write import written
from airflow_provider_monitor.config.filters import Field, Locator
from airflow_provider_monitor.config.section import BUILT_IN_FIELDS, Section
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import Match, locate
from airflow_provider_monitor.extract.fields.fields import field_value

_MIN_PROOFS = 2
_SEARCHED_PAGES = 3
_PAGES_SEARCHED_BY_KIND = 6  # not all of them may have a value
_MAX_PAGES = 16
_NEARLY_ALL = 0.8  # a story may have been corrected since
# The odds that a field which works is missing on so many articles in a row.
_SURELY_BROKEN, _PERHAPS_BROKEN = 0.01, 0.1


class FieldRepair:
    def __init__(self, name: str, section: Section, copies: ArticleCopies, patch: ConfigPatch) -> None:
        self._name, self._section, self._copies, self._patch = name, section, copies, patch
        self._field = section.fields[name]
        self._value = cache(lambda rule, html: field_value(name, rule, locate(rule, html), html, section))
        self._current = partial(self._value, self._field)
        self._is_redesigned = copies.has_new_listing or copies.has_new_layout
        self._former = _values_on(copies.today, self._former_value)
        self._lost = self._pages_that_lost_it()
        self._suspects = self._pages_without_it()
        self._old = _values_on((html for html in copies.all if html not in self._suspects), self._current)
        self._values = [*self._old.values(), *self._former.values()]

    def run(self) -> None:
        if not self._suspects:
            return
        count, odds = len(self._suspects), (1 - self._usual_share()) ** len(self._suspects)
        is_broken = (
            odds < _SURELY_BROKEN
            or len(self._lost) >= (1 if self._is_redesigned else 2)
            or (self._field.required and (count > 1 or self._is_redesigned))
        )
        new = self._new_pages() if self._values else self._suspects
        may_be_redesigned = self._is_redesigned and bool(new) and self._old.keys().isdisjoint(new)
        if not (is_broken or may_be_redesigned or odds < _PERHAPS_BROKEN or not self._values):
            return
        lost = f", {len(self._lost)} of which had one" if self._lost else ""
        fault = "a wrong value" if _values_on(self._lost, self._current) else "no value"
        finding = f"The field `{self._name}` has {fault} on {count} of the newest articles{lost}."
        if (is_broken or may_be_redesigned) and (proposal := self._proposal()):
            self._patch.note(finding)
            self._propose(*proposal)
        elif is_broken:
            self._patch.fail(
                f"{finding} No place gives such values on {_MIN_PROOFS} or more of them, so there is no"
                " proposal. Fix it by hand."
            )
        else:
            self._patch.warn(f"{finding} It is unchecked: they may have none, or it may be broken.")

    def _former_value(self, html: Html) -> Any:
        """The value in an earlier copy, or in a document that is older than any copy."""
        values = [self._current(copy) for copy in reversed(self._copies.earlier_copies(html))]
        document = self._copies.document_of(html)
        if document and document.fetched_at < self._copies.first_read_at(html).replace(microsecond=0):
            values.append(self._value_in(document))
        return next((value for value in values if value is not None), None)

    def _value_in(self, record: Any) -> Any:
        """The field's value in an article or a document."""
        if self._name not in BUILT_IN_FIELDS:
            return record.fields.get(self._name)
        value = getattr(record, self._name)
        return (list(value) if self._name == "authors" else value) or None

    def _pages_that_lost_it(self) -> list[Html]:
        """The articles whose value is gone or changed. Empty unless most are, since editors change values."""
        must_stay = self._is_redesigned and not self._field.vary and len(self._former) > 1
        now = _values_on(self._former, self._current)
        kept = {html for html in now if not must_stay or are_alike(now[html], self._former[html])}
        lost = [html for html in self._former if html not in kept]
        return lost if 2 * len(lost) > len(self._former) else []

    def _new_pages(self) -> list[Html]:
        return self._copies.missed if self._copies.has_new_layout else self._copies.since_redesign

    def _pages_without_it(self) -> list[Html]:
        """The articles that lost the value, the newest ones that lack it, and those in a new layout."""
        today, new = self._copies.today, self._new_pages()
        having = [html for html in _values_on(today, self._current) if html not in self._lost]
        suspects = {*self._lost, *today[: today.index(having[0]) if having else None]}
        suspects.update(new if set(new).isdisjoint(having) else ())
        return [html for html in today if html in suspects]

    def _usual_share(self) -> float:
        """The share of the articles that had a value. It stays below 1, since a few articles prove little."""
        uncertain = set(self._suspects).difference(self._former, self._known_to_lack_it())
        judged = [html for html in self._copies.today if html not in uncertain]
        return sum(html in self._former or html in self._old for html in judged) / (len(judged) + 1)

    def _proposal(self) -> tuple[Field, str] | None:
        """The field in its new place, and how that was proved. The strictest proof that holds is taken."""
        former = {html: self._former[html] for html in self._lost}
        if former and (field := self._best_matching(former | self._known_to_lack_it(), eq)):
            agreeing = self._agreeing(field, former, eq)
            return field, f"gives the earlier value on {agreeing} of {len(former)}"
        if former and not self._field.vary:
            field = self._best_matching(former, are_alike)
            return self._with_warning(field, "gives the earlier values, but written in another way")
        if (automatic := self._automatic_values()) and (field := self._best_matching(automatic, eq)):
            agreeing = self._agreeing(field, automatic, eq)
            return field, f"agrees with automatic extraction on {agreeing} of {len(automatic)}"
        field = self._of_the_same_kind()
        return self._with_warning(field, "was chosen by its name and by the kind of its values")

    def _with_warning(self, field: Field | None, reason: str) -> tuple[Field, str] | None:
        """The proposal, with a warning that asks the reader to check it."""
        if not field:
            return None
        html, value = next(iter(_values_on(self._suspects, partial(self._value, field)).items()))
        sample = value_text(value)[:80]
        self._patch.warn(f"Check the field `{self._name}`. Its new place {reason}: “{sample}” in {html.url}.")
        return field, "gives no earlier value exactly"

    def _known_to_lack_it(self) -> dict[Html, None]:
        """The articles that had no value while others had one. The right locator gives them none either."""
        earlier = self._copies.earlier_copies
        times = [copy.page.fetched_at for html in self._lost for copy in earlier(html) if copy in self._old]
        as_old = (html for html in self._suspects if times and self._copies.first_read_at(html) <= max(times))
        return dict.fromkeys(html for html in as_old if html not in self._former)

    def _automatic_values(self) -> dict[Html, Any]:
        """A built-in field's automatic values. Empty if the field used to give other values than these."""
        if self._name not in BUILT_IN_FIELDS:
            return {}
        plain = self._section.model_copy(update={"fields": {}})

        def automatic(html: Html) -> Any:
            return self._value_in(read_article([html], plain))

        before = {html: automatic(html) for html in list(self._old)[:_MAX_PAGES]}
        if self._agreeing(self._field, before, eq) < _NEARLY_ALL * len(before):
            return {}
        return _values_on(self._suspects[:_MAX_PAGES], automatic)

    def _best_matching(self, expected: dict[Html, Any], agree: Callable[[Any, Any], bool]) -> Field | None:
        """The field with the locator that best gives the `expected` values, if one gives nearly all."""

        def places(html: Html) -> list[Locator]:
            wanted = expected[html]
            parts = [wanted, *([name] for name in wanted)] if isinstance(wanted, list) else [wanted]
            read = partial(self._read, html)
            return find_locators(html, read, lambda value: any(agree(value, part) for part in parts))

        having = _values_on(expected, expected.get)
        parts = (having, {html: None for html in expected if html not in having})
        ranks = {
            field: (self._agreeing(field, expected, agree), *self._similarity(field))
            for field in self._candidates(places, list(having)[:_SEARCHED_PAGES])
            if all(self._agreeing(field, part, agree) >= _NEARLY_ALL * len(part) for part in parts)
        }
        return max(ranks, key=ranks.__getitem__, default=None)

    def _of_the_same_kind(self) -> Field | None:
        """The field with a locator of a like name and kind of value. None if equally likely ones disagree."""

        def places(html: Html) -> list[Locator]:
            named = find_locators(html, partial(self._read, html), fits, clues)
            return named + find_locators(html, Match.line, texts.__contains__)

        clues, fits = self._clues(), same_kind_test(self._values)
        texts = {text for value in self._values for text in value_texts(value) if re.search(r"[^\W\d]", text)}
        ranks, must_differ = {}, len(set(map(value_text, self._values))) != 1
        for field in self._candidates(places, self._suspects[:_PAGES_SEARCHED_BY_KIND]):
            values = self._new_values(field)
            if all(map(fits, values)) and not (must_differ and len(set(map(value_text, values))) < 2):
                known = sum(texts.issuperset(value_texts(value)) for value in values) / len(values)
                if (named := self._similarity(field)[0]) or known >= _NEARLY_ALL:
                    ranks[field] = (known >= _NEARLY_ALL, named)
        best = [field for field, rank in ranks.items() if rank == max(ranks.values())]
        if len({value_text(self._new_values(field)) for field in best}) != 1:
            return None
        return max(best, key=self._similarity)

    def _candidates(self, places: Callable[[Html], list[Locator]], pages: list[Html]) -> list[Field]:
        """The field in each place on the pages that gives several values, about as often as before."""
        share = _NEARLY_ALL if self._field.required else self._usual_share() / 2
        fewest = max(_MIN_PROOFS, share * len(self._suspects))
        fields = dict.fromkeys(with_locator(self._field, place) for html in pages for place in places(html))
        return [field for field in fields if len(self._new_values(field)) >= fewest]

    def _similarity(self, field: Field) -> tuple[int, bool, bool]:
        """How many words name both places, whether both are read in one way, and whether their tags agree."""
        html = next(html for html in self._suspects if locate(field, html))
        old = self._field
        is_read_alike = (field.attr, bool(field.jmespath)) == (old.attr, bool(old.jmespath))
        has_same_tag = any(tag_at(old, page) == tag_at(field, html) for page in list(self._old)[:1])
        return len(self._clues() & words_about(field, html)), is_read_alike, has_same_tag

    def _clues(self) -> set[str]:
        named = (words_about(self._field, html) for html in list(self._old)[:1])
        return clue_words(f"{self._name} {self._field}").union(*named)

    def _propose(self, new: Field, proof: str) -> None:
        self._patch.note(
            f"New place for `{self._name}`, `{new}`: a value on {len(self._new_values(new))} of those"
            f" {len(self._suspects)}. It {proof}."
        )
        expected = self._old | {html: self._value(new, html) for html in self._suspects}
        both = union_locator(self._field, new)
        options = (new, with_locator(new, both)) if both else (new,)
        field = next((f for f in options if self._agreeing(f, expected, eq) == len(expected)), None)
        if not field:
            outcome = "quarantine them" if new.required else "read them without it"
            self._patch.warn(
                f"The new `{self._name}` does not give the old values on pages in the old layout. A replay"
                f" would {outcome}, so limit it with `--since`."
            )
        self._change(field or new)

    def _change(self, field: Field) -> None:
        keys = ("fields", self._name)
        old, new = ({"css": w} if isinstance(w, str) else w for w in map(written, (self._field, field)))
        gone = [key for key in old if key not in new]
        self._patch.change(keys, new if gone else field)
        for key in gone:  # or the site's defaults would put it back
            self._patch.change((*keys, key), None)

    def _read(self, html: Html, match: Match) -> Any:
        is_date = (self._field.type or BUILT_IN_FIELDS.get(self._name)) == "date"
        if is_date and not (has_digits(match.line()) or match.tree.get("datetime")):
            return None  # reading dates in words is slow
        return field_value(self._name, self._field, [match], html, self._section)

    def _new_values(self, field: Field) -> list[Any]:
        return [value for html in self._suspects if (value := self._value(field, html)) is not None]

    def _agreeing(self, field: Field, expected: dict[Html, Any], agree: Callable[[Any, Any], bool]) -> int:
        return sum(agree(self._value(field, html), value) for html, value in expected.items())


def _values_on(pages: Iterable[Html], read: Callable[[Html], Any]) -> dict[Html, Any]:
    """The value of each page that has one."""
    return {html: value for html in pages if (value := read(html)) is not None}
