"""The address that a page gives as its own. A false one would merge different stories."""

import re
from urllib.parse import parse_qsl, urlsplit

from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.model.urls import host_of, url_key

_EDITION = re.compile(r"^(?:(?:www\d?|m|mobile|amp)\.)+")
_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|home|default)(?:\.\w+)?)?/?", re.IGNORECASE)
# What may follow an article's own path in the address of a copy of it.
_VARIANT = re.compile(r"amp|print|mobile|index|all|full|comments?|page|\d{1,2}|(?:amp|print|index)\.\w+")
_STORY_NUMBER = re.compile(r"\d{5,}")
_STORY_PARAMETER = re.compile(r"p|story|article|news|item|.*id", re.IGNORECASE)


def canonical_of(claims: Claims) -> tuple[str | None, list[str]]:
    """The canonical URL if it can be trusted, and a note if it cannot."""
    stated = _stated(claims)
    if stated and (doubt := _doubt_about(stated, claims.html.url)):
        return None, [f"the canonical link {stated} was ignored: it {doubt}"]
    return stated, []


def _stated(claims: Claims) -> str | None:
    links = claims.html.root.iter("link")
    link = next((link.get("href") for link in links if link.get("rel", "").lower() == "canonical"), None)
    return claims.html.resolve(link or next(claims.meta("og:url"), None))


def _doubt_about(canonical: str, url: str) -> str | None:
    """Why the page at `url` cannot be the story at `canonical`, or None if it can."""
    if url_key(canonical) == url_key(url):
        return None
    if _EDITION.sub("", host_of(canonical)) != _EDITION.sub("", host_of(url)):
        return "is on another host"
    stated, actual = urlsplit(canonical), urlsplit(url)
    if _HOME.fullmatch(stated.path) and not stated.query:
        return "is the home page"
    if not stated.query and _is_section_of(stated.path, actual.path):
        return "is a section's page"
    if stated.path == actual.path and _drops_the_story(canonical, url):
        return "lacks the part of the address that names the story"
    return None


def _is_section_of(stated: str, actual: str) -> bool:
    upper, lower = stated.strip("/").split("/"), actual.strip("/").split("/")
    if lower[: len(upper)] != upper:
        # A story's path has a number or a slug of several words; `/news/world` has neither.
        return not re.search(r"\d|[-_+].*[-_+]", stated) and not set(upper[-1:]) & set(lower)
    rest = lower[len(upper) :]
    if _names_a_story(stated):
        return False
    return not all(_VARIANT.fullmatch(part) and not part.isdigit() for part in rest)


def _names_a_story(path: str) -> bool:
    return (
        bool(_STORY_NUMBER.search(path)) or len(re.findall(r"[-_+]", path.rstrip("/").rpartition("/")[2])) > 2
    )


def _drops_the_story(canonical: str, url: str) -> bool:
    stated, actual = urlsplit(url_key(canonical)), urlsplit(url_key(url))
    dropped = set(parse_qsl(actual.query)) - set(parse_qsl(stated.query))
    by_number = any(_STORY_PARAMETER.fullmatch(name) for name, _ in dropped)
    return actual.fragment != stated.fragment or (by_number and not _names_a_story(stated.path))
