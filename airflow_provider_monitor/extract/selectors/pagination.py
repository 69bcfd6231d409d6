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
from airflow_provider_monitor.extract.selectors.derive import derive_selector, own_names, root_of
from airflow_provider_monitor.extract.vocabulary.controls import MORE_LABEL, NEXT_LABEL
from airflow_provider_monitor.model.urls import host_of, url_key

_NEXT_NAMES = frozenset({"next", "older", "forward"})
_CURRENT_CLASS = re.compile(r"(?:[a-z][\w-]*)?(?:cur|active|select|this)[\w-]*", re.IGNORECASE | re.ASCII)
# Menus and consent dialogues have their own "Show more".
_OUTSIDE_THE_LIST = "ancestor::*[self::header or self::aside or self::dialog or @role='dialog']"


def draft_pagination(html: Html, stories: Collection[str]) -> Pagination | None:
    """A pagination by link, or else by button, which needs the browser. `stories` are no next page."""
    controls = controls_in(html.root)
    for locator, url in _next_link_locators(controls, html):
        pagination = Pagination(next=locator)
        if _is_a_later_page(url, html) and url not in stories and next_listing_page(html, pagination) == url:
            return pagination
    buttons = [each for each in controls if _target(each, html) is None and is_more_control(each)]
    selectors = (button_selector(each) for each in reversed(buttons) if not each.xpath(_OUTSIDE_THE_LIST))
    css = next(filter(None, selectors), None)
    return Pagination(more=css) if css else None


def controls_in(element: Element) -> list[Element]:
    """The links and buttons in an element."""
    return select("a, button, [role=button]", element)


def is_next_control(control: Element) -> bool:
    """Whether its names or its label say that it leads to the next page or slide."""
    names = name_words(control) | class_words(f"{control.get('rel', '')} {control.get('id', '')}")
    return bool(names & _NEXT_NAMES) or any(map(NEXT_LABEL.fullmatch, _labels(control)))


def is_more_control(control: Element) -> bool:
    """Whether its names or its label say that it loads more stories."""
    names = name_words(control) | class_words(control.get("id", ""))
    is_named = {"load", "more"} <= names or "loadmore" in names
    return is_named or any(map(MORE_LABEL.fullmatch, _labels(control)))


def button_selector(button: Element) -> str | None:
    """A selector that matches the button and nothing else."""
    root = root_of(button)
    alone = (css for css in _selectors_saying_next(button) if select(css, root) == [button])
    others = (element for element in root.iter("*") if element is not button)
    return next(alone, None) or derive_selector([button], others)


def _labels(control: Element) -> list[str]:
    return [line_of(control), control.get("aria-label", ""), control.get("title", "")]


def _selectors_saying_next(control: Element) -> list[str]:
    """The control's selectors that say "next" or "more". Any other might match "previous" one page later."""
    parents = [f"{css} > {control.tag!s}" for css in own_names(control.xpath(".."))]
    names, words = [*own_names([control]), *parents], {*_NEXT_NAMES, "more"}
    by_name = [css for css in names if class_words(css.replace("[", " ")) & words]  # it skips words with `[`
    by_label = [
        f'{control.tag!s}[{name}="{label}"]'
        for name in ("aria-label", "title")
        if re.fullmatch(r"[^\W\d]+(?: [^\W\d]+){0,4}", label := control.get(name, ""))
    ]
    return by_name + by_label


def _next_link_locators(controls: list[Element], html: Html) -> Iterator[tuple[Locator, str]]:
    """Locators that may find the link to the next page, best first, each with the link's URL."""
    for css in ('a[rel~="next"]', 'link[rel~="next"]'):
        if url := next_listing_page(html, Pagination(next=Locator(css=css))):
            yield Locator(css=css), url
    for link in (control for control in controls if control.tag == "a"):
        if (is_next_control(link) or is_more_control(link)) and (url := _target(link, html)):
            yield from ((Locator(css=css), url) for css in _selectors_saying_next(link))
            if re.fullmatch(r'[^"\d]{1,30}', text := line_of(link)):
                yield Locator(xpath=f'//a[normalize-space()="{text}"]'), url
    for link in controls:
        if (following := _selector_after_current(link, html)) and (url := _target(link, html)):
            yield Locator(css=following), url


def _selector_after_current(link: Element, html: Html) -> str | None:
    """A selector for the link, if it follows the current page in a row of numbers."""
    if not re.fullmatch(r"\s*\d{1,4}\s*", number := link.text_content()):
        return None
    for item in (link, *link.xpath("parent::li | parent::span | parent::td")):
        for current in item.xpath("preceding-sibling::*[1]"):
            is_a_link = any(_target(inner, html) for inner in current.iter("a"))
            if line_of(current) == str(int(number) - 1) and (not is_a_link or number.strip() == "2"):
                tail = "a" if item is link else f"{item.tag!s} > a"
                selectors = (f"{css} + {tail}" for css in _current_page_selectors(current))
                texts = {css: set(map(line_of, select(css, html.root))) for css in selectors}
                return next((css for css in texts if texts[css] == {line_of(link)}), None)
    return None


def _current_page_selectors(current: Element) -> list[str]:
    # Here a class of state is just what is needed, but not one that says `first`.
    classes = [f".{name}" for name in current.get("class", "").split() if _CURRENT_CLASS.fullmatch(name)]
    return ["[aria-current]", *classes, *([] if current.tag in ("a", "li") else [str(current.tag)])]


def _target(control: Element, html: Html) -> str | None:
    """The other page that a control links to."""
    url = html.resolve(control.get("href"))
    return url if url and url_key(url) != url_key(html.url) else None


def _is_a_later_page(url: str, html: Html) -> bool:
    """Whether it is on the same host and has a number or a query, unlike "More news" in another section."""
    return host_of(url) == host_of(html.url) and bool(re.search(r"[\d?]", url.split("/", 3)[3]))
