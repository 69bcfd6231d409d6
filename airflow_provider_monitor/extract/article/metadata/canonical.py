"""Reads an article's canonical URL, with care: a false one would merge different articles."""

import re
from urllib.parse import parse_qsl, urlsplit

from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.model.urls import same_host_but_for_edition, url_key

_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|home|default)(?:\.\w+)?)?/?", re.IGNORECASE)
# What may follow an article's own path in the address of a copy of it.
_VARIANT = re.compile(r"amp|print|mobile|index|all|full|comments?|(?:amp|print|index)\.\w+")
_ARTICLE_ID = re.compile(r"\d{5,}")
_VIEW_PARAMETER = re.compile(
    r"ref\w*|from|src|source|via|share\w*|rss|feed|c(?:a)?mp\w*|amp|print|output\w*|format|view",
    re.IGNORECASE,
)


def canonical_of(declared: StructuredData) -> tuple[str | None, list[str]]:
    """The canonical URL if it can be trusted, and a note if it cannot."""
    links = declared.html.root.iter("link")
    link = next((link.get("href") for link in links if link.get("rel", "").lower() == "canonical"), None)
    stated = declared.html.resolve(link or next(declared.meta("og:url"), None))
    if stated and (reason := _reason_to_ignore(stated, declared.html.url)):
        return None, [f"the canonical link {stated} was ignored: it {reason}"]
    return stated, []


def names_a_story(path: str) -> bool:
    """Whether the path identifies one story: it has a long number, or a slug of several words."""
    slug = path.rstrip("/").rpartition("/")[2]
    return bool(_ARTICLE_ID.search(path)) or len(re.split(r"[-_+]", slug)) > 3


def _reason_to_ignore(canonical: str, url: str) -> str | None:
    """Why the page at `url` cannot be the article at `canonical`, or None if it can."""
    if url_key(canonical) == url_key(url):
        return None
    if not same_host_but_for_edition(canonical, url):
        return "is on another host"
    stated, actual = urlsplit(canonical), urlsplit(url)
    if _HOME.fullmatch(stated.path) and not stated.query:
        return "is the home page"
    if not stated.query and _is_section_of(stated.path, actual.path):
        return "is a section's page"
    if stated.path == actual.path and _drops_article_id(canonical, url):
        return "lacks the part of the address that names the story"
    return None


def _is_section_of(stated: str, actual: str) -> bool:
    if names_a_story(stated):
        return False
    upper, lower = stated.strip("/").split("/"), actual.strip("/").split("/")
    if lower[: len(upper)] == upper:
        return not all(map(_VARIANT.fullmatch, lower[len(upper) :]))
    # Elsewhere on the site: `/news/world` has no number, and nothing of the page's own name.
    return not re.search(r"\d", stated) and upper[-1] not in lower


def _drops_article_id(canonical: str, url: str) -> bool:
    """Whether the canonical URL lacks a query or fragment that selects the article, as in `/view?n=2`."""
    stated, actual = urlsplit(url_key(canonical)), urlsplit(url_key(url))
    dropped = set(parse_qsl(actual.query)) - set(parse_qsl(stated.query))
    may_select = any(not _VIEW_PARAMETER.fullmatch(name) for name, _ in dropped)
    return actual.fragment != stated.fragment or (may_select and not names_a_story(stated.path))
