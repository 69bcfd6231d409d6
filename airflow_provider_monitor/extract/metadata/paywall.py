"""Tells a teaser from a whole article. Many pages that are sold send all their text anyway."""

import re

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.locate import select
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.text import lines_of

_TEASER_LENGTH = 900  # characters: a standfirst, a paragraph or two and the offer
_WALL_NAME = re.compile(
    r"pay-?_?wall|reg-?wall|(?:subscriber|premium|subscription)[-_](?:only|wall|barrier|gate)", re.IGNORECASE
)
_OFFER = re.compile(
    r"subscri|suscr|abonn|abbona|assin[ae]|prenumer|\babo\b|(?:log|sign) ?in\b", re.IGNORECASE
)


def is_teaser(claims: Claims, text: str) -> bool:
    """Whether `text` is only what the page shows to those who have not paid."""
    if not _is_sold(claims):
        return len(text) < _TEASER_LENGTH and any(
            _OFFER.search(wall.text_content()) for wall in _walls(claims)
        )
    if words := _stated_words(claims):
        return len(text.split()) < words / 2 and len(text) < words * 1.5  # some scripts count characters
    return len(text) < _TEASER_LENGTH and not _shows_paid_part(claims, text)


def _is_sold(claims: Claims) -> bool:
    is_free = next(claims.values("isAccessibleForFree"), True)
    return str(is_free).lower() == "false" or "locked" in claims.meta("article:content_tier")


def _stated_words(claims: Claims) -> int | None:
    count = str(next(claims.values("wordCount"), ""))
    return int(count) if re.fullmatch(r"[0-9]{1,6}", count) else None


def _walls(claims: Claims) -> list[Element]:
    names = claims.html.root.xpath("//div/@class | //div/@id | //section/@class | //aside/@class")
    return [name.getparent() for name in names if _WALL_NAME.search(name)]


def _shows_paid_part(claims: Claims, text: str) -> bool:
    """A page may name the element that is for subscribers. Its text is then either there or not."""
    parts = (part.get("cssSelector") for part in claims.values("hasPart") if isinstance(part, dict))
    selectors = (css for css in parts if isinstance(css, str) and re.fullmatch(r"[.#][A-Za-z_][\w-]*", css))
    lines = [line for css in selectors for part in select(css, claims.html.root) for line in lines_of(part)]
    return any(line in text for line in lines) and not any(map(_OFFER.search, lines))
