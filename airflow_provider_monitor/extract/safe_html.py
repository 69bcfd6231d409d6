"""The `safe html` field type: a short list of text elements, with no attributes."""

from lxml import etree

from airflow_provider_monitor.extract.html import parse_markup
from airflow_provider_monitor.extract.locate import Match

_KEPT = frozenset(
    """br p big em small strong sub sup ins del code kbd samp tt var pre listing plaintext abbr acronym
    address bdo blockquote q cite dfn table tr th td tbody ul ol li dl dd dt""".split()  # noqa: SIM905
)
_REPLACED = dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "b"), "strong") | {"i": "em"}
_DROPPED_WITH_CONTENT = ("script", "style", "img", "input")


def safe_html(markup: str) -> str:
    """Other elements lose their tags and keep their content."""
    import bleach

    tree = parse_markup(f"<body>{markup}")[-1]
    etree.strip_elements(tree, *_DROPPED_WITH_CONTENT, with_tail=False)
    for element in list(tree.iter(*_REPLACED)):
        element.tag = _REPLACED[str(element.tag)]
    serialised = Match(element=tree).markup()
    if tree.find(".//plaintext") is not None:  # it has no end, so the tags that lxml closes would become text
        serialised = serialised[: serialised.rindex("</plaintext>")]
    return bleach.clean(serialised, tags=_KEPT, attributes={}, strip=True).strip()
