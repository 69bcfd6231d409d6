"""What a listing calls itself."""

import re

from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.text import line_of

_MAX_NAME_LENGTH = 60
_SEPARATOR = re.compile(r"\s+[-|–—·•:»]+\s+|\s*[|｜]\s*")


def title_parts(html: Html) -> list[str]:
    """The parts of the titles that the page states, such as "Sport" and "The Courier"."""
    stated = [*map(line_of, html.root.xpath("(//title)[1]")), *StructuredData(html).meta("og:title")]
    return [part for text in stated for part in _SEPARATOR.split(text)]


def section_name(html: Html, titles: set[str | None]) -> str | None:
    """A name from the page's `h1` or title. It is none of the stories' `titles`, and not the logo's text."""
    headings = [line_of(heading) for heading in html.root.iter("h1")]
    names = [*(headings if len(headings) == 1 else ()), *title_parts(html)]
    fitting = [name for name in names if 0 < len(name) <= _MAX_NAME_LENGTH and name not in titles]
    return min(fitting, key=StructuredData(html).is_site_name, default=None)
