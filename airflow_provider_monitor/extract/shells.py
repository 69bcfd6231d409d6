"""Tells a page that scripts have yet to fill from one that is merely short."""

import re
from collections.abc import Iterator

from airflow_provider_monitor.extract.frames import frames_of
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.own_content import direct_text, own_elements

_ENOUGH_TEXT = 200  # characters; a shell's slogan and notices stay under it
_SCRIPT_TYPE = re.compile(r"\s*(module|.*(java|ecma)script.*)?\s*", re.IGNORECASE)
_COUNTER = re.compile(r"analytics|googletagmanager|gtag|dataLayer|matomo|_paq|plausible|chartbeat")
_MOUNT_POINT = re.compile(r"(?:[\w-]*[-_])?(?:app|root|next|nuxt|gatsby|svelte)", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"\W*(?:loading|please wait|cargando|carregando|chargement|caricamento|laden|lädt|wird geladen|загрузка"
    r"|redirecting|you are being redirected|読み込み中|加载中)\b.{0,25}"
    r"|.{0,80}\bjavascript\b.{0,80}|\{\{.*\}\}|skip to .*",
    re.IGNORECASE | re.DOTALL,
)


def has_scripts(html: Html) -> bool:
    """Whether a browser would run anything. JSON in a `script` element is only data."""
    return next(_scripts(html), None) is not None


def is_app_shell(html: Html) -> bool:
    """Whether the page has scripts, and next to no content of its own."""
    length, has_content, has_empty_mount = 0, False, False
    for element in own_elements(html.root):
        text = direct_text(element)
        if text and not _PLACEHOLDER.fullmatch(text):
            length += len(text)
            has_content = has_content or not _is_masthead(element)
        if length > _ENOUGH_TEXT:
            return False
        has_empty_mount = has_empty_mount or _is_empty_mount(element)
    is_empty = (has_empty_mount or not has_content) and not frames_of(html)
    return is_empty and not all(map(_only_counts_visits, _scripts(html)))


def _scripts(html: Html) -> Iterator[Element]:
    return (script for script in html.root.iter("script") if _SCRIPT_TYPE.fullmatch(script.get("type", "")))


def _only_counts_visits(script: Element) -> bool:
    code = script.get("src") or script.text or ""
    return len(code) < 1000 and bool(_COUNTER.search(code))


def _is_masthead(element: Element) -> bool:
    """A shell is often sent with the name of the site or the section."""
    around = {element.tag, *(ancestor.tag for ancestor in element.iterancestors())}
    if "article" in around or ("a" in around and "header" not in around):
        return False
    return not around.isdisjoint(("header", "h1", "h2"))


def _is_empty_mount(element: Element) -> bool:
    if not (element.tag in ("main", "app-root") or _MOUNT_POINT.fullmatch(element.get("id", ""))):
        return False
    if element.get("id") in ("fb-root", "modal-root", "portal-root"):  # these stay empty on any page
        return False
    return all(_PLACEHOLDER.fullmatch(text) for part in own_elements(element) if (text := direct_text(part)))
