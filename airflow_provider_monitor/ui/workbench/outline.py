"""A stored page as inert markup, to look at and to click on.

None of the page's markup is passed on. The outline is written anew from a fixed list of tags, with escaped
text and no attribute of the page's, so it has nothing that could run or make a request.
"""

from collections.abc import Iterator

from lxml import etree
from markupsafe import Markup, escape

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.text import BLOCK_TAGS

_KEPT = frozenset("b blockquote em figcaption figure h1 h2 h3 h4 h5 h6 i small strong".split())  # noqa: SIM905
_UNSEEN = frozenset({"head", "script", "style", "template", "svg", "iframe", "object", "select", "noscript"})


def outline_of(html: Html) -> Markup:
    return Markup("".join(_pieces(html)))


def _pieces(html: Html) -> Iterator[str]:
    walk = etree.iterwalk(html.root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event != "start":
            yield f"</{_tag(element)}>" if event == "end" and element.tag not in _UNSEEN else ""
            yield escape(element.tail or "")
        elif element.tag in _UNSEEN:
            walk.skip_subtree()
        else:
            yield f'<{_tag(element)} data-n="{html.position(element)}" data-tag="{escape(element.tag)}">'
            yield escape(element.get("alt") or "picture" if element.tag == "img" else element.text or "")


def _tag(element: Element) -> str:
    """Browsers move `p`, `a`, `li` and the parts of tables about, so those become plain boxes."""
    return str(element.tag) if element.tag in _KEPT else "div" if element.tag in BLOCK_TAGS else "span"
