"""The ways to name an element in CSS that will still hold after the site's next story or release."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS, class_words
from airflow_provider_monitor.extract.vocabulary.calendar import CALENDAR_WORD


class SelectorPart(NamedTuple):
    """One part of a selector."""

    css: str
    cost: float
    """Low for what says most about the element's role, and so changes least."""

    @property
    def is_presentational(self) -> bool:
        return self.cost >= _LAYOUT


_MEANINGFUL, _SEMANTIC, _NAMED, _PLAIN, _LAYOUT, _ADDRESS = 1.0, 1.5, 2.0, 2.5, 5.0, 12.0

_SEMANTIC_TAGS = frozenset({*HEADINGS, "article", "main", "aside", "figure", "figcaption", "nav", "time"})
ROLE_WORDS = frozenset(
    """article articles story stories post posts entry news teaser card item headline headlines title heading
    hed lead hero featured feed river list latest popular promo press release summary content body text
    main sidebar gallery slide slider caption credit pagination pager next related section""".split()  # noqa: SIM905
)
_ROLE_ATTRIBUTES = "itemprop rel role data-testid data-test data-component data-qa data-type".split()  # noqa: SIM905

_IDENTIFIER = re.compile(r"[A-Za-z][\w-]{1,59}", re.ASCII)
_NUMBERED = re.compile(r"\d.*\d|\d[A-Za-z]|[-_]\d")
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|^(?:css|sc|jsx|svelte|astro|emotion)-")
# CSS modules and styled components put a hash after a name that the authors chose.
_HASHED = re.compile(
    r"([A-Za-z][A-Za-z-]+_{1,2}[A-Za-z-]+_{2,3})[\w-]{5,8}|((?:[A-Z][a-z]+){2,}-)(?:sc-)?[\w-]{5,9}"
)
_PASSING = re.compile(
    r"^(?:category|tag|author|format|status|is|has|no|with|js)[-_]|(?:^|[-_])(?:first|last|odd|even|alt|active"
    r"|current|selected|open|hidden|visible|loaded|lazy|lazyloaded|hover|sticky|new|today)(?:$|[-_])",
    re.IGNORECASE,
)
_LOOKS = re.compile(
    r"^(?:[mp][trblxy]?|[dwhu]|f[cdswlr]|bg|col|row|span|grid|flex|text|font|items|justify|gap|gutter|border"
    r"|pull|float)(?:$|[-_\d])|-(?:xs|sm|md|lg|xl)$"
    r"|^(?:clear\w*|cf|left|right|block|inline|relative|absolute|group|container|wrap\w*|inner|bold)$"
)
# Any other folder may be a month or today's topic, in a language that we cannot read.
_STORY_FOLDER = re.compile(
    r"/(?:arti(?:cles?|kel|colo|culos?|go)|stor(?:y|ies)|news|noti(?:cias?|zie)|nachrichten|nieuws|actualites?"
    r"|nyheter|novosti|berita|haber|posts?|blog|(?:press-|news-)?releases?|content|details?|read)(?=/)"
)
_ID_PARAMETER = re.compile(r"(?<=[?&])[a-z_]*id=", re.IGNORECASE)
_DATED = re.compile(r"/20\d\d(?:[/_-]|[01]\d)")
_EXTENSION = re.compile(r"\.(?:s?html?|aspx?|php|ece|cms)$")


class ElementNamer:
    """Names the elements of one page."""

    def __init__(self, root: Element, wanted: Sequence[Element]) -> None:
        counts = Counter(mark for element in wanted for mark in _address_marks(element))
        # A form of address that few links share is not the one that the site gives its stories.
        self._common_marks = {mark for mark, count in counts.items() if count >= max(2, len(wanted) / 3)}
        self._hashed_prefixes = _hashed_prefixes(root)
        self._by_class: dict[str, SelectorPart | None] = {}

    def of(self, element: Element) -> list[SelectorPart]:
        tag = str(element.tag)
        if tag in ("html", "body") or not tag.isalnum():
            return []
        named = [*filter(None, map(self._class, _class_names(element))), *self._others(element)]
        if tag in _SEMANTIC_TAGS or tag == "a":
            named = [
                SelectorPart(step.css if step.css[0] == "#" else tag + step.css, step.cost) for step in named
            ]
        return [SelectorPart(tag, _SEMANTIC if tag in _SEMANTIC_TAGS else _PLAIN), *named]

    def _class(self, name: str) -> SelectorPart | None:
        if name not in self._by_class:
            if (chosen := _chosen_part(name)) and not _is_dated(chosen):
                self._by_class[name] = SelectorPart(f'[class*="{chosen}"]', _cost(chosen.rstrip("-_")) + 1)
            else:
                self._by_class[name] = (
                    SelectorPart(f".{name}", _cost(name)) if self._is_durable(name) else None
                )
        return self._by_class[name]

    def _others(self, element: Element) -> Iterator[SelectorPart]:
        if self._is_durable(name := element.get("id", "")) and not name[-1].isdigit():
            yield SelectorPart(f"#{name}", _cost(name) + 0.25)
        for attribute in _ROLE_ATTRIBUTES:
            if self._is_durable(value := element.get(attribute, "")) and not value.startswith("no"):
                yield SelectorPart(f'[{attribute}="{value}"]', _cost(value) + 0.5)
        yield from (
            SelectorPart(mark, _ADDRESS) for mark in _address_marks(element) if mark in self._common_marks
        )

    def _is_durable(self, name: str) -> bool:
        if not _IDENTIFIER.fullmatch(name) or name.rpartition("-")[0] in self._hashed_prefixes:
            return False
        if _NUMBERED.search(name) or _UNSPEAKABLE.search(name) or _PASSING.search(name) or _is_dated(name):
            return False
        return not any(map(_is_scrambled, re.split("[-_]+", name)))


def _class_names(element: Element) -> list[str]:
    """Beside a styled component's name stands a second hash, which may look like a word."""
    names = element.get("class", "").split()
    is_styled = any(name.startswith("sc-") or _chosen_part(name) for name in names)
    return [name for name in names if not (is_styled and name.isalpha() and len(name) < 8)]


def _chosen_part(name: str) -> str | None:
    """What stands before the hash, in a name that ends with one."""
    hashed = _HASHED.fullmatch(name)
    chosen = hashed and (hashed[1] or hashed[2])
    return chosen if chosen and not re.fullmatch(r"[a-z_-]+", name.removeprefix(chosen)) else None


def _address_marks(element: Element) -> list[str]:
    """Selectors for the form of a link's address. None depends on what the story is about."""
    href = element.get("href", "")
    path = re.sub(r"^(?:\w+:)?//[^/]*", "", href)
    parts = [*(f"{folder}/" for folder in _STORY_FOLDER.findall(path)), *_ID_PARAMETER.findall(path)]
    parts += ["/20"] * bool(_DATED.search(path)) + ["-"] * (path.count("-") > 1)
    marks = [f'[href*="{part}"]' for part in dict.fromkeys(parts)]
    marks += [f'[href$="{extension}"]' for extension in _EXTENSION.findall(path)]
    return [*marks, '[href^="/"]'] if href == path and href.startswith("/") else marks


def _is_dated(name: str) -> bool:
    return any(map(CALENDAR_WORD.fullmatch, words_of(name)))


def words_of(name: str) -> list[str]:
    """All words of a name or a selector, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _cost(name: str) -> float:
    if _LOOKS.search(name) or name[-1].isdigit() or len(name) < 3:
        return _LAYOUT
    is_variant = "--" in name  # editors switch a card between its variants
    return (_MEANINGFUL if class_words(name) & ROLE_WORDS else _NAMED) + is_variant


def _is_scrambled(word: str) -> bool:
    """Short and of mixed case, as `kPbZBw` is, and unlike `newsBox`."""
    is_mixed = not (word[1:].islower() or word.isupper())
    return 4 < len(word) < 8 and is_mixed and not class_words(word) & ROLE_WORDS


def _hashed_prefixes(root: Element) -> set[str]:
    """Where `x-1g8nl1f` and many like it occur, `x-ajoobg` is a hash too."""
    endings = defaultdict(set)
    for names in set(root.xpath("//@class", smart_strings=False)):
        for name in names.split():
            prefix, _, ending = name.rpartition("-")
            endings[prefix].add(ending)
    return {
        prefix
        for prefix, found in endings.items()
        if prefix
        and sum(bool(re.search(r"\d[a-z]\w\w", ending)) for ending in found) >= max(3, len(found) / 3)
    }
