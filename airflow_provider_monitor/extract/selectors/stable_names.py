"""The ways to name an element in CSS that will still hold after the site's next story or release."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS, class_words, words_in
from airflow_provider_monitor.extract.vocabulary.controls import STORY_FOLDER
from airflow_provider_monitor.extract.vocabulary.seasonal_class_names import CALENDAR_WORD

# The cost of each kind of selector part.
_MEANINGFUL, _SEMANTIC, _NAMED, _PLAIN, _LAYOUT, _HREF = 1.0, 1.5, 2.0, 2.5, 5.0, 12.0

# Words in a name that say what the element is for.
ROLE_WORDS = frozenset(
    """article articles story stories post posts entry news teaser card item headline headlines title heading
    hed lead hero featured feed river list latest popular promo press release summary content body text
    main sidebar gallery slide slider caption credit pagination pager next related section""".split()  # noqa: SIM905
)
_SEMANTIC_TAGS = frozenset({*HEADINGS, "article", "main", "aside", "figure", "figcaption", "nav", "time"})
_ROLE_ATTRIBUTES = "itemprop rel role data-testid data-test data-component data-qa data-type".split()  # noqa: SIM905

_IDENTIFIER = re.compile(r"[A-Za-z][\w-]{1,59}", re.ASCII)
_NUMBERED = re.compile(r"\d.*\d|\d[A-Za-z]|[-_]\d")
_GENERATED = re.compile(r"[b-df-hj-np-tv-xz]{6}|^(?:css|sc|jsx|svelte|astro|emotion)-")
# CSS modules and styled components put a hash after a name that the authors chose.
_HASHED = re.compile(
    r"([A-Za-z][A-Za-z-]+_{1,2}[A-Za-z-]+_{2,3})[\w-]{5,8}|((?:[A-Z][a-z]+){2,}-)(?:sc-)?[\w-]{5,9}"
)
_TEMPORARY = re.compile(
    r"^(?:category|tag|author|format|status|is|has|no|with|js)[-_]|(?:^|[-_])(?:first|last|odd|even|alt|active"
    r"|current|selected|open|hidden|visible|loaded|lazy|lazyloaded|hover|sticky|new|today)(?:$|[-_])",
    re.IGNORECASE,
)
_PRESENTATIONAL = re.compile(
    r"^(?:[mp][trblxy]?|[dwhu]|f[cdswlr]|bg|col|row|span|grid|flex|text|font|items|justify|gap|gutter|border"
    r"|pull|float)(?:$|[-_\d])|-(?:xs|sm|md|lg|xl)$"
    r"|^(?:clear\w*|cf|left|right|block|inline|relative|absolute|group|container|wrap\w*|inner|bold)$"
)
# Any other folder may be a month or today's topic, in a language that we cannot read.
_STORY_FOLDER = re.compile(f"/{STORY_FOLDER}(?=/)")
_ID_PARAMETER = re.compile(r"(?<=[?&])[a-z_]*id=", re.IGNORECASE)
_DATED = re.compile(r"/20\d\d(?:[/_-]|[01]\d)")
_EXTENSION = re.compile(r"\.(?:s?html?|aspx?|php|ece|cms)$")


class SelectorPart(NamedTuple):
    """The part of a selector that matches one element, such as `h2.title`."""

    css: str
    cost: float
    """Low for what says most about the element's role, and so changes least."""

    @property
    def is_presentational(self) -> bool:
        return self.cost >= _LAYOUT


class ElementNamer:
    """Gives the stable selector parts for the elements of one page."""

    def __init__(self, root: Element, wanted: Sequence[Element]) -> None:
        counts = Counter(css for element in wanted for css in _href_selectors(element))
        # A form of URL that few links share is not the one that the site gives its stories.
        self._common_hrefs = {css for css, count in counts.items() if count >= max(2, len(wanted) / 3)}
        self._hashed_prefixes = _hashed_prefixes(root)
        self._by_class = cache(self._class_part)

    def of(self, element: Element) -> list[SelectorPart]:
        tag = str(element.tag)
        if tag in ("html", "body") or not tag.isalnum():
            return []
        named = [*filter(None, map(self._by_class, _class_names(element))), *self._attribute_parts(element)]
        if tag in _SEMANTIC_TAGS or tag == "a":
            named = [SelectorPart(css if css[0] == "#" else tag + css, cost) for css, cost in named]
        return [SelectorPart(tag, _SEMANTIC if tag in _SEMANTIC_TAGS else _PLAIN), *named]

    def _class_part(self, name: str) -> SelectorPart | None:
        if (prefix := _before_hash(name)) and not _is_seasonal(prefix):
            return SelectorPart(f'[class*="{prefix}"]', _cost(prefix.rstrip("-_")) + 1)
        return SelectorPart(f".{name}", _cost(name)) if self._is_stable(name) else None

    def _attribute_parts(self, element: Element) -> Iterator[SelectorPart]:
        if self._is_stable(name := element.get("id", "")) and not name[-1].isdigit():
            yield SelectorPart(f"#{name}", _cost(name) + 0.25)
        for attribute in _ROLE_ATTRIBUTES:
            if self._is_stable(value := element.get(attribute, "")) and not value.startswith("no"):
                yield SelectorPart(f'[{attribute}="{value}"]', _cost(value) + 0.5)
        yield from (SelectorPart(css, _HREF) for css in _href_selectors(element) if css in self._common_hrefs)

    def _is_stable(self, name: str) -> bool:
        if not _IDENTIFIER.fullmatch(name) or name.rpartition("-")[0] in self._hashed_prefixes:
            return False
        if _NUMBERED.search(name) or _GENERATED.search(name) or _TEMPORARY.search(name) or _is_seasonal(name):
            return False
        return not any(map(_is_scrambled, re.split("[-_]+", name)))


def all_words_in(name: str) -> list[str]:
    """The words of one name, in lower case. Unlike `words_in`, it keeps a state such as `xmas-open`."""
    return words_in(re.sub("[-_]", " ", name)).split()


def _class_names(element: Element) -> list[str]:
    """Its classes, without the second hash of a styled component, which may look like a word."""
    names = element.get("class", "").split()
    is_styled = any(name.startswith("sc-") or _before_hash(name) for name in names)
    return [name for name in names if not (is_styled and name.isalpha() and len(name) < 8)]


def _before_hash(name: str) -> str | None:
    """The part before the hash, in a name that ends with one."""
    hashed = _HASHED.fullmatch(name)
    prefix = hashed and (hashed[1] or hashed[2])
    return prefix if prefix and not re.fullmatch(r"[a-z_-]+", name.removeprefix(prefix)) else None


def _href_selectors(element: Element) -> list[str]:
    """Selectors for the form of a link's URL. None depends on what the story is about."""
    href = element.get("href", "")
    path = re.sub(r"^(?:\w+:)?//[^/]*", "", href)
    pieces = [*(f"{folder}/" for folder in _STORY_FOLDER.findall(path)), *_ID_PARAMETER.findall(path)]
    pieces += ["/20"] * bool(_DATED.search(path)) + ["-"] * (path.count("-") > 1)
    selectors = [f'[href*="{piece}"]' for piece in dict.fromkeys(pieces)]
    selectors += [f'[href$="{extension}"]' for extension in _EXTENSION.findall(path)]
    return [*selectors, '[href^="/"]'] if href == path and href.startswith("/") else selectors


def _is_seasonal(name: str) -> bool:
    return any(map(CALENDAR_WORD.fullmatch, all_words_in(name)))


def _cost(name: str) -> float:
    if _PRESENTATIONAL.search(name) or name[-1].isdigit() or len(name) < 3:
        return _LAYOUT
    is_variant = "--" in name  # editors switch a card between its variants
    return (_MEANINGFUL if class_words(name) & ROLE_WORDS else _NAMED) + is_variant


def _is_scrambled(word: str) -> bool:
    """Whether it is short and of mixed case, as `kPbZBw` is, and unlike `newsBox`."""
    is_mixed = not (word[1:].islower() or word.isupper())
    return 4 < len(word) < 8 and is_mixed and not class_words(word) & ROLE_WORDS


def _hashed_prefixes(root: Element) -> set[str]:
    """The prefixes that hashes follow. Where many names are like `x-1g8nl1f`, `x-ajoobg` is a hash too."""
    names = {name for value in set(root.xpath("//@class", smart_strings=False)) for name in value.split()}
    parts = [name.rpartition("-") for name in names]
    endings = Counter(prefix for prefix, _, _ in parts)
    hashes = Counter(prefix for prefix, _, ending in parts if prefix and re.search(r"\d[a-z]\w\w", ending))
    return {prefix for prefix, count in hashes.items() if count >= max(3, endings[prefix] / 3)}
