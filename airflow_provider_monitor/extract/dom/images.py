"""Finds the real picture among the placeholders that lazy loading leaves in a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from airflow_provider_monitor.extract.dom.html import Element, Html, parse_markup
from airflow_provider_monitor.extract.dom.locate import Match

# Each lazy loader has its own attribute for what will become `src` or `srcset`.
_LAZY = re.compile(
    r"(?:data-)?(?:[\w-]+-)?(?:src|srcset|original|lazy|lazyload|echo|bg|bgset|background|background-image)"
    r"(?:-(?:set|large|desktop|retina))?|data-(?:img|image|(?:img|image)-url)"
)
_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:[\w-]*placeholder[\w-]*\.\w+|(?:[\w-]*[_-])?(?:blank|blur|spacer|pixel|transparent|empty|clear"
    r"|gr[ae]y|loading|loader|spinner|lazy|lazyload|1x1|1px)\.(?:gif|png|svg))(?:\?|$)",
    re.IGNORECASE,
)
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif)(?![a-z0-9])", re.IGNORECASE)
_CSS_URL = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*?))\s*\)""", re.IGNORECASE)
_BACKGROUND = re.compile(r"background|--[\w-]+\s*:", re.IGNORECASE)
# As in a browser, a URL runs to the next space, so the commas in `/w_600,h_400/` do not end it.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?:\s|$)|\s+([\d.]+)[wx][^,]*|[^,]*)")
_SRCSET = re.compile(r"\S\s+[\d.]+[wx]\s*(?:,|$)")
_JSON_KEYS = (
    "contentUrl", "originalUrl", "imageUrl", "image_url", "src", "image", "img", "photo", "picture", "url",
    "original", "full", "large", "uri", "thumbnailUrl", "thumbnail", "thumb",
)  # fmt: skip
_MAX_JSON_DEPTH = 6


def image_of(found: Element | Match, html: Html) -> str | None:
    """The address of the picture that an element or a match is, holds or names."""
    references = _in_match(found) if isinstance(found, Match) else _in_element(found)
    addresses = (html.resolve(reference) for reference in references if _is_real(reference))
    return next(filter(None, addresses), None)


def is_image_file(reference: str) -> bool:
    return bool(_IMAGE_FILE.search(reference))


def _is_real(reference: str) -> bool:
    is_unfilled = reference.strip() in ("", "true", "false") or reference.startswith(("#", "{", "["))
    return not (is_unfilled or "{{" in reference or _PLACEHOLDER.search(reference))


def _in_match(match: Match) -> Iterator[str]:
    if isinstance(match.data, dict | list):
        yield from _in_json(match.data)
    elif match.has_markup:
        yield from _in_element(match.tree)
    elif match.data is None or isinstance(match.data, str):
        yield from filter(_could_be_an_address, _in_value(match.reference() or ""))


def _could_be_an_address(text: str) -> bool:
    """Whether it looks like a path or a file. Any other words would resolve against the page's URL too."""
    return is_image_file(text) or ("/" in text and " " not in text)


def _in_element(element: Element) -> Iterator[str]:
    """The addresses in an element. SVG files come last, since beside a photograph they are icons."""
    in_images = (reference for image in element.iter("img", "amp-img") for reference in _in_img(image))
    elsewhere = (reference for holder in element.iter("*") for reference in _in_other(holder))
    drawings = []
    for reference in chain(in_images, elsewhere):
        if ".svg" in reference:
            drawings.append(reference)
        else:
            yield reference
    yield from drawings


def _in_img(image: Element) -> Iterator[str]:
    if image.get("width") in ("0", "1") and image.get("height") in ("0", "1") and not any(_lazy(image)):
        return  # a tracking pixel
    yield from _lazy(image)
    yield from _by_size(image.get("srcset", ""))
    fallbacks = image.xpath("following-sibling::*[1][self::noscript]/img")
    yield from (reference for fallback in fallbacks for reference in _in_img(fallback))
    yield image.get("src", "")


def _in_other(element: Element) -> Iterator[str]:
    if element.tag == "source" and not element.xpath("parent::video | parent::audio"):
        yield from _lazy(element)
        yield from _by_size(element.get("srcset", ""))
    elif element.tag == "noscript" and "<img" in (element.text or ""):
        yield from _in_element(parse_markup(element.text or ""))  # a browser keeps it as text
    elif element.tag == "meta":
        if "image" in element.get("property", element.get("name", element.get("itemprop", ""))):
            yield element.get("content", "")
    elif element.tag not in ("img", "source", "iframe", "script", "audio"):
        yield from _lazy(element) if element.tag != "video" else [element.get("poster", "")]
        if _BACKGROUND.search(style := element.get("style", "")):
            yield from _in_css(style)
        yield from filter(is_image_file, [element.get("href", "")])


def _lazy(element: Element) -> Iterator[str]:
    names = [name for name in element.keys() if name not in ("src", "srcset") and _LAZY.fullmatch(name)]  # noqa: SIM118
    for name in sorted(names, key=lambda name: not name.endswith("set")):
        yield from filter(_could_be_an_address, _in_value(element.get(name, "")))


def _in_value(value: str) -> list[str]:
    """The addresses in a style, a `srcset` or a single address."""
    return _in_css(value) or (_by_size(value) if _SRCSET.search(value) else [value.strip(" \t\n'\"")])


def _in_css(style: str) -> list[str]:
    return ["".join(spellings) for spellings in _CSS_URL.findall(style)]


def _by_size(srcset: str) -> list[str]:
    candidates = _CANDIDATE.findall(srcset)
    sized = [(url, float(size) if re.fullmatch(r"\d*\.?\d+", size) else 1) for url, size in candidates]
    return [url for url, _ in sorted(sized, key=lambda candidate: -candidate[1])]


def _in_json(value: object) -> list[str]:
    """The addresses in a JSON value. Image files come first, since `url` may also be that of a page."""
    named = list(filter(_could_be_an_address, _strings(value, _JSON_KEYS)))
    anywhere = (text for text in _strings(value) if "/" in text and " " not in text)
    return [*filter(is_image_file, chain(named, anywhere)), *named]


def _strings(value: object, keys: Sequence[str] = (), depth: int = _MAX_JSON_DEPTH) -> Iterator[str]:
    """The strings under the given keys, or under all."""
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        for item in value if isinstance(value, list) else map(value.get, keys or value):
            yield from _strings(item, keys, depth - 1)
