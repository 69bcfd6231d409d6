"""Finds a page's "next" links and "more" buttons, and drafts a pagination from them."""

import re
from collections.abc import Collection, Iterator

from airflow_provider_monitor.config.fetching import Pagination
from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.names import class_words, name_words
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.response.pagination import next_listing_page
from airflow_provider_monitor.extract.selectors.derive import derive_selectors, own_names, root_of
from airflow_provider_monitor.extract.vocabulary.controls import MORE_LABEL, NEXT_LABEL
from airflow_provider_monitor.model.urls import host_of, url_key

_ONWARD_WORDS = frozenset({"next", "older", "forward"})
_IS_SHOWN = re.compile(r"(?:[a-z][\w-]*)?(?:cur|active|select|this)[\w-]*", re.IGNORECASE | re.ASCII)


def controls_in(element: Element) -> list[Element]:
    return select("a, button, [role=button]", element)


def is_next_control(control: Element) -> bool:
    names = name_words(control) | class_words(f"{control.get('rel', '')} {control.get('id', '')}")
    return bool(names & _ONWARD_WORDS) or any(map(NEXT_LABEL.fullmatch, _labels(control)))


def is_more_control(control: Element) -> bool:
    names = name_words(control) | class_words(control.get("id", ""))
    return (
        {"load", "more"} <= names or "loadmore" in names or any(map(MORE_LABEL.fullmatch, _labels(control)))
    )


def onward_names(control: Element) -> list[str]:
    """Selectors that say "next" themselves. Any other might match "previous" one page later."""
    parents = [f"{css} > {control.tag!s}" for css in own_names(control.xpath(".."))]
    labels = [
        f'{control.tag!s}[{name}="{label}"]'
        for name in ("aria-label", "title")
        if re.fullmatch(r"[^\W\d]+(?: [^\W\d]+){0,4}", label := control.get(name, ""))
    ]
    named = [css for css in [*own_names([control]), *parents] if _says(css) & {*_ONWARD_WORDS, "more"}]
    return named + labels


def button_selector(button: Element) -> str | None:
    root = root_of(button)
    alone = (css for css in onward_names(button) if select(css, root) == [button])
    others = (element for element in root.iter("*") if element is not button)
    return next(alone, None) or next(iter(derive_selectors([button], others, strict=True)), None)


def _says(css: str) -> frozenset[str]:
    return class_words(css.replace("[", " "))  # in a class name, a bracket marks a state


def _labels(control: Element) -> list[str]:
    return [line_of(control), control.get("aria-label", ""), control.get("title", "")]


def draft_pagination(html: Html, stories: Collection[str]) -> Pagination | None:
    """A link beats a button, which needs the browser. `stories` are URLs that are no next page."""
    controls = controls_in(html.root)
    for locator, url in _ways_on(controls, html):
        pagination = Pagination(next=locator)
        if _is_a_later_page(url, html) and url not in stories and next_listing_page(html, pagination) == url:
            return pagination
    buttons = [each for each in controls if _target(each, html) is None and is_more_control(each)]
    css = next(filter(None, map(button_selector, filter(_is_in_the_list, reversed(buttons)))), None)
    return Pagination(more=css) if css else None


def _ways_on(controls: list[Element], html: Html) -> Iterator[tuple[Locator, str]]:
    for css in ('a[rel~="next"]', 'link[rel~="next"]'):
        if url := next_listing_page(html, Pagination(next=Locator(css=css))):
            yield Locator(css=css), url
    for link in (control for control in controls if control.tag == "a"):
        if (is_next_control(link) or is_more_control(link)) and (url := _target(link, html)):
            yield from ((Locator(css=css), url) for css in onward_names(link))
            if re.fullmatch(r'[^"\d]{1,30}', text := line_of(link)):
                yield Locator(xpath=f'//a[normalize-space()="{text}"]'), url
    for link in controls:
        if (following := _after_the_current_page(link, html)) and (url := _target(link, html)):
            yield Locator(css=following), url


def _after_the_current_page(link: Element, html: Html) -> str | None:
    """In a row of numbers, the page that is shown is the one that leads nowhere."""
    if not re.fullmatch(r"\s*\d{1,4}\s*", number := link.text_content()):
        return None
    for item in (link, *link.xpath("parent::li | parent::span | parent::td")):
        for shown in item.xpath("preceding-sibling::*[1]"):
            is_a_link = any(_target(inner, html) for inner in shown.iter("a"))
            if line_of(shown) == str(int(number) - 1) and (not is_a_link or number.strip() == "2"):
                tail = "a" if item is link else f"{item.tag!s} > a"
                marks = (f"{mark} + {tail}" for mark in _marks_of(shown))
                return next(
                    (css for css in marks if set(map(line_of, select(css, html.root))) == {line_of(link)}),
                    None,
                )
    return None


def _marks_of(shown: Element) -> list[str]:
    """Here a class of state is just what is needed, but not one that says `first`."""
    classes = [f".{name}" for name in shown.get("class", "").split() if _IS_SHOWN.fullmatch(name)]
    return ["[aria-current]", *classes, *([] if shown.tag in ("a", "li") else [str(shown.tag)])]


def _target(control: Element, html: Html) -> str | None:
    url = html.resolve(control.get("href"))
    return url if url and url_key(url) != url_key(html.url) else None


def _is_a_later_page(url: str, html: Html) -> bool:
    """It counts or carries a cursor. "More news" that leads to another section does neither."""
    return host_of(url) == host_of(html.url) and bool(re.search(r"[\d?]", url.split("/", 3)[3]))


def _is_in_the_list(button: Element) -> bool:
    """Menus and consent dialogues have their own "Show more"."""
    return not button.xpath("ancestor::*[self::header or self::aside or self::dialog or @role='dialog']")
