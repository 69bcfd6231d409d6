"""Judges whether an article's page lacks something that only a browser can show."""

import re
from enum import Enum, auto

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.gallery import slide_matches
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import locate, select
from airflow_provider_monitor.extract.shells import has_scripts, is_app_shell
from airflow_provider_monitor.extract.text import lines_of

_CLASS_OR_ID = re.compile(r"[.#]([\w-]{3,})")
_OUTERMOST = re.compile(r"\s*([\w.#-]*[.#][\w-]+)[\s>]")
_EMPTY_GALLERY = (
    "//*[self::div or self::section][not(.//img)][not(normalize-space())]"
    "[@*[contains(., 'gallery') or contains(., 'slideshow') or contains(., 'slider')"
    " or contains(., 'carousel')]]"
)


class RenderReason(Enum):
    EVERYTHING = auto()
    CONSENT = auto()
    BODY = auto()
    """No content filter matches, and scripts may be the reason."""
    GALLERY = auto()


def render_reason(html: Html, config: SectionConfig) -> RenderReason | None:
    if not has_scripts(html) and not html.page.rendered:
        return None
    if any(rule.click and select(rule.click, html.root) for rule in config.filters.gallery):
        return RenderReason.GALLERY
    if html.page.rendered:
        return None
    if not has_body(html, config):
        return RenderReason.EVERYTHING if is_app_shell(html) else RenderReason.BODY
    if any(not locate(field, html) for field in config.fields.values() if field.required):
        return RenderReason.BODY
    return RenderReason.GALLERY if _awaits_gallery(html, config) else None


def has_body(html: Html, config: SectionConfig) -> bool:
    if not config.filters.content:
        return not is_app_shell(html)
    matches = (match for rule in config.filters.content for match in locate(rule, html))
    return any(match.line() if match.element is None else _has_text(match.element) for match in matches)


def is_ready(html: Html, config: SectionConfig) -> bool:
    """Whether a page that is being rendered has all that the filters are waiting for."""
    has_fields = all(locate(field, html) for field in config.fields.values() if field.required)
    return has_body(html, config) and has_fields and not _awaits_gallery(html, config)


def _awaits_gallery(html: Html, config: SectionConfig) -> bool:
    """Most articles have no gallery, so a filter that finds none is no sign. Traces of one are."""
    idle = [rule for rule in config.filters.gallery if not (rule.jmespath or slide_matches(rule, html))]
    return bool(idle) and (
        any(_has_traces(rule, html) for rule in idle) or bool(html.root.xpath(_EMPTY_GALLERY))
    )


def _has_traces(rule: GalleryFilter, html: Html) -> bool:
    """The gallery's box is there without slides, or a script of the page names its classes."""
    if (outermost := _OUTERMOST.match(rule.css or "")) and any(
        box.find(".//img") is None and len(box.text_content()) < 100
        for box in select(outermost[1], html.root)
    ):
        return True
    names = _CLASS_OR_ID.findall(rule.css or "")
    scripts = (
        script.text or "" for script in html.root.iter("script") if "json" not in script.get("type", "")
    )
    return bool(names) and any(
        all(
            re.search(rf"(?:class|id)(?:Name)?\s*=\s*\\?[\"'][^\"']*\b{re.escape(name)}\b", text)
            for name in names
        )
        for text in scripts
        if names[-1] in text
    )


def _has_text(element: Element) -> bool:
    """Asked of every article, so it looks at the first paragraph before it reads the whole."""
    first = next(element.iter("p"), None)
    return bool((first is not None and lines_of(first)) or lines_of(element))
