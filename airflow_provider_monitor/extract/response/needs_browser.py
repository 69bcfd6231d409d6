"""Decides whether a page lacks something that only a browser can show."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import locate, select
from airflow_provider_monitor.extract.dom.roles import content_elements
from airflow_provider_monitor.extract.dom.text import direct_text, lines_of
from airflow_provider_monitor.extract.dom.tree import lineage
from airflow_provider_monitor.extract.gallery.gallery import slide_matches, slides_and_prose
from airflow_provider_monitor.extract.response.pagination import frames_of
from airflow_provider_monitor.extract.vocabulary.block_pages import LOADING

_CLASS_OR_ID = re.compile(r"[.#]([\w-]{3,})")
_OUTERMOST = re.compile(r"\s*([\w.#-]*[.#][\w-]+)[\s>]")
# With a predicate, `descendant::` is several times quicker than `//`.
_EMPTY_GALLERY = (
    "descendant::*[self::div or self::section][not(.//img)][not(normalize-space())]"
    "[@*[contains(., 'gallery') or contains(., 'slideshow') or contains(., 'slider')"
    " or contains(., 'carousel')]]"
)
# With no filter to go by, only plain signs count: many pages have some empty carousel.
_EMPTY_BOX = "div[not(*)][not(normalize-space())]"
_EMPTY_GALLERY_IN_ARTICLE = (
    f"descendant::article[.//h1]//{_EMPTY_BOX}[contains(@class, 'gallery') or contains(@class, 'slideshow')]"
)
_PARAGRAPH = "p[normalize-space()][not(ancestor::aside | ancestor::nav | ancestor::footer)]"
# The text may follow the `article` that holds the headline, but it would not stand outside `main`.
_EMPTY_ARTICLE = (
    f"descendant::article[.//h1][not(descendant::{_PARAGRAPH}[1])][.//{_EMPTY_BOX}]"
    "[string-length(normalize-space()) - string-length(normalize-space(.//script)) < 200]"
    f"[not(ancestor::main//{_PARAGRAPH})][ancestor::main or not(//{_PARAGRAPH})]"
)

_ENOUGH_TEXT = 200  # characters; a shell's slogan and notices stay under it
_SCRIPT_TYPE = re.compile(r"\s*(module|.*(java|ecma)script.*)?\s*", re.IGNORECASE)
_ANALYTICS = re.compile(r"analytics|googletagmanager|gtag|dataLayer|matomo|_paq|plausible|chartbeat")
_MOUNT_POINT = re.compile(r"(?:[\w-]*[-_])?(?:app|root|next|nuxt|gatsby|svelte)", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    rf"\W*{LOADING}\b.{{0,25}}|.{{0,80}}\bjavascript\b.{{0,80}}|\{{\{{.*\}}\}}|skip to .*",
    re.IGNORECASE | re.DOTALL,
)


class RenderReason(Enum):
    """What a page needs the browser for."""

    EVERYTHING = auto()
    """The page is an app shell."""
    CONSENT = auto()
    BODY = auto()
    """No content filter matches, and scripts may be the reason."""
    GALLERY = auto()


def render_reason(html: Html, config: SectionConfig) -> RenderReason | None:
    """What the page needs the browser for, or None if it needs none."""
    if not has_scripts(html) and not html.page.rendered:
        return None
    if any(rule.click and select(rule.click, html.root) for rule in config.filters.gallery):
        return RenderReason.GALLERY
    if html.page.rendered:
        return None
    lacks_body = not has_body(html, config)
    if lacks_body and is_app_shell(html):
        return RenderReason.EVERYTHING
    if _awaits_gallery(html, config):  # first, since a page that was rendered in vain for its body is dropped
        return RenderReason.GALLERY
    return RenderReason.BODY if lacks_body or not _has_required_fields(html, config) else None


def has_body(html: Html, config: SectionConfig) -> bool:
    """Whether a content filter finds text or, without content filters, the page has a text of its own."""
    if not config.filters.content:
        return not (is_app_shell(html) or html.root.xpath(_EMPTY_ARTICLE))
    matches = (match for rule in config.filters.content for match in locate(rule, html))
    return any(match.line() if match.element is None else _has_text(match.element) for match in matches)


def is_ready(html: Html, config: SectionConfig) -> bool:
    """Whether a page that is being rendered has all that the filters are waiting for."""
    return has_body(html, config) and _has_required_fields(html, config) and not _awaits_gallery(html, config)


def has_scripts(html: Html) -> bool:
    """Whether a browser would run anything. JSON in a `script` element is only data."""
    return next(_scripts(html), None) is not None


def is_app_shell(html: Html) -> bool:
    """Whether the page has scripts, and next to no content of its own."""
    length, has_content, has_empty_mount = 0, False, False
    for element in content_elements(html.root):
        text = direct_text(element)
        if text and not _PLACEHOLDER.fullmatch(text):
            length += len(text)
            has_content = has_content or not _is_masthead(element)
        if length > _ENOUGH_TEXT:
            return False
        has_empty_mount = has_empty_mount or _is_empty_mount(element)
    is_empty = (has_empty_mount or not has_content) and not frames_of(html)
    return is_empty and not all(map(_is_analytics, _scripts(html)))


def _has_required_fields(html: Html, config: SectionConfig) -> bool:
    return all(locate(field, html) for field in config.fields.values() if field.required)


def _awaits_gallery(html: Html, config: SectionConfig) -> bool:
    """Whether a gallery filter finds nothing, but there are traces of a gallery. Most articles have none."""
    if not (config.filters.content or config.filters.gallery):
        return bool(html.root.xpath(_EMPTY_GALLERY_IN_ARTICLE)) and not slides_and_prose(html)[0]
    missed = [rule for rule in config.filters.gallery if not (rule.jmespath or slide_matches(rule, html))]
    return any(_has_traces(rule, html) for rule in missed) or bool(missed and html.root.xpath(_EMPTY_GALLERY))


def _has_traces(rule: GalleryFilter, html: Html) -> bool:
    """Whether the gallery's box is there without slides, or a script of the page names its classes."""
    boxes = select(outermost[1], html.root) if (outermost := _OUTERMOST.match(rule.css or "")) else []
    if any(box.find(".//img") is None and len(box.text_content()) < 100 for box in boxes):
        return True
    names = _CLASS_OR_ID.findall(rule.css or "")
    scripts = (each.text or "" for each in html.root.iter("script") if "json" not in each.get("type", ""))
    return bool(names) and any(_assigns(names, script) for script in scripts if names[-1] in script)


def _assigns(names: list[str], script: str) -> bool:
    """Whether the script writes each name into a `class` or an `id`."""
    attribute = r"""(?:class|id)(?:Name)?\s*=\s*\\?["'][^"']*"""
    return all(re.search(rf"{attribute}\b{re.escape(name)}\b", script) for name in names)


def _has_text(element: Element) -> bool:
    # This is asked of every article, so the first paragraph is tried before the whole.
    first = next(element.iter("p"), None)
    return bool((first is not None and lines_of(first)) or lines_of(element))


def _scripts(html: Html) -> Iterator[Element]:
    return (script for script in html.root.iter("script") if _SCRIPT_TYPE.fullmatch(script.get("type", "")))


def _is_analytics(script: Element) -> bool:
    code = script.get("src") or script.text or ""
    return len(code) < 1000 and bool(_ANALYTICS.search(code))


def _is_masthead(element: Element) -> bool:
    """Whether it may be the name of the site or the section, which a shell often has."""
    around = {each.tag for each in lineage(element)}
    if "article" in around or ("a" in around and "header" not in around):
        return False
    return not around.isdisjoint(("header", "h1", "h2"))


def _is_empty_mount(element: Element) -> bool:
    if not (element.tag in ("main", "app-root") or _MOUNT_POINT.fullmatch(element.get("id", ""))):
        return False
    if element.get("id") in ("fb-root", "modal-root", "portal-root"):  # these stay empty on any page
        return False
    return all(map(_PLACEHOLDER.fullmatch, filter(None, map(direct_text, content_elements(element)))))
