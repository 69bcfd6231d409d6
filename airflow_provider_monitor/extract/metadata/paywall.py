"""Tells a teaser from a whole article. Many pages that are sold send all their text anyway."""

import re

from airflow_provider_monitor.extract.locate import select
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.text import line_of

# In characters. Between the two lengths a text may as well be a whole news brief.
_SURELY_A_TEASER = 300
_LONGEST_TEASER = 1200

_WALL_NAME = re.compile(
    r"pay[-_]?wall|reg-?wall|(?:subscriber|premium|subscription)[-_](?:only|wall|barrier|gate)", re.IGNORECASE
)
_OFFER = re.compile(
    r"subscri|suscr|abonn|abbona|assinante|prenumer|\babo\b|(?:log|sign) ?in\b|会員|подпис", re.IGNORECASE
)
_PLAIN_SELECTOR = re.compile(r"[.#][A-Za-z_][\w-]*", re.ASCII)


def is_teaser(claims: Claims, text: str) -> bool:
    """Whether `text` is only what the page shows to those who have not paid."""
    if len(text) > _LONGEST_TEASER:
        return _is_sold(claims) and _falls_short_of_word_count(claims, text)
    if not _is_sold(claims):
        return _has_wall(claims)
    if paid_part := _paid_part(claims):
        shown = " ".join(line_of(element) for element in select(paid_part, claims.html.root))
        return not shown or (len(shown) < _SURELY_A_TEASER and bool(_OFFER.search(shown)))
    is_cut = len(text) < _SURELY_A_TEASER or any(line.endswith(("…", "...")) for line in text.split("\n"))
    return is_cut or _falls_short_of_word_count(claims, text) or _makes_an_offer(claims, text)


def _is_sold(claims: Claims) -> bool:
    is_free = next(claims.values("isAccessibleForFree"), True)
    return str(is_free).lower() == "false" or "locked" in claims.meta("article:content_tier")


def _paid_part(claims: Claims) -> str | None:
    """The selector that the page gives for its subscribers' text."""
    named = (str(part.get("cssSelector")) for part in claims.values("hasPart") if isinstance(part, dict))
    return next(filter(_PLAIN_SELECTOR.fullmatch, named), None)


def _falls_short_of_word_count(claims: Claims, text: str) -> bool:
    """Under half of it. A word has about six characters, or one in scripts without spaces."""
    count = str(next(claims.values("wordCount"), ""))
    words = int(count) if re.fullmatch(r"[0-9]{1,6}", count) else 0
    return len(text) < words * (3 if text.count(" ") > len(text) / 12 else 0.5)


def _makes_an_offer(claims: Claims, text: str) -> bool:
    """Only inside the article: the site's header makes one on every page."""
    article = claims.html.root.find(".//article")
    return bool(_OFFER.search(text if article is None else f"{text} {line_of(article)}")) or _has_wall(claims)


def _has_wall(claims: Claims) -> bool:
    """A box that is named for it and asks to subscribe. The name alone also goes on paid text."""
    names = claims.html.root.xpath("//div/@class | //div/@id | //section/@class | //aside/@class")
    boxes = (name.getparent() for name in names if _WALL_NAME.search(name))
    return any(_OFFER.search(line_of(box)) for box in boxes if box.get("hidden") is None)
