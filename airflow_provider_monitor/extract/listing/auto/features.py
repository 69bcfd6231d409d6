"""The evidence for and against a link being a story. No feature decides alone."""

from collections.abc import Callable
from typing import NamedTuple

from airflow_provider_monitor.extract.dom.names import name_words
from airflow_provider_monitor.extract.listing.auto.candidates import Candidate, Region
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length


class LinkFeature(NamedTuple):
    """Something that makes a link more likely to be a story, or less if its weight is negative."""

    weight: float
    reason: str
    applies: Callable[[Candidate], bool]


def _is_like_a_section(candidate: Candidate) -> bool:
    return not candidate.url.is_numbered and candidate.url.slug_words < 3 and candidate.words < 4


def _heads_an_article(candidate: Candidate) -> bool:
    return candidate.card.element.tag == "article" and candidate.link.heading is not None


def _is_control(candidate: Candidate) -> bool:
    # `login` is no sign of one: a story behind a paywall may have that name too.
    link, names = candidate.link, name_words(candidate.link.element)
    is_tool = "tool" in names and not is_headline_length(link.text)
    return link.heading is None and (is_tool or "password" in names)


LINK_FEATURES = (
    LinkFeature(1.0, "has the length of a headline", lambda c: c.words >= 4),
    LinkFeature(1.0, "has the length of a sentence", lambda c: c.words >= 6),
    LinkFeature(1.0, "is a heading", lambda c: c.link.heading is not None),
    LinkFeature(0.5, "is in an article element", lambda c: c.region is Region.ARTICLE),
    LinkFeature(1.5, "is the one heading of an article element", _heads_an_article),
    LinkFeature(0.5, "has a picture", lambda c: c.card.element.find(".//img") is not None),
    LinkFeature(1.0, "has a date beside it", lambda c: c.card.is_dated),
    LinkFeature(1.5, "has a date or an id in its address", lambda c: c.url.is_numbered),
    LinkFeature(0.5, "has words in its address", lambda c: c.url.slug_words >= 3),
    LinkFeature(1.0, "has a sentence in its address", lambda c: c.url.slug_words >= 5),
    LinkFeature(-4.0, "an advert", lambda c: c.region is Region.ADVERT or c.url.is_advert),
    LinkFeature(-3.0, "in a menu", lambda c: c.region is Region.MENU),
    LinkFeature(-3.0, "in the footer", lambda c: c.region is Region.FOOTER),
    LinkFeature(-4.0, "on another site", lambda c: c.is_on_another_site),
    LinkFeature(-4.0, "a link within running text", lambda c: c.link.is_in_prose),
    LinkFeature(-4.0, "a control, such as a password link", _is_control),
    LinkFeature(-3.0, "a section that holds other stories", lambda c: c.is_folder),
    LinkFeature(-5.0, "repeats the title of another link", lambda c: c.borrows_title),
    LinkFeature(-2.0, "a service page, such as contact or sign-in", lambda c: c.url.is_service),
    LinkFeature(-2.0, "a social network", lambda c: c.url.is_social),
    LinkFeature(-2.0, "a label that many cards carry", lambda c: c.is_label),
    LinkFeature(-1.5, "has no text", lambda c: not c.words),
    LinkFeature(-1.0, "a single word", lambda c: c.words < 2),
    LinkFeature(-1.0, "has the address of a section", _is_like_a_section),
)


def ruled_out_as(candidate: Candidate) -> str | None:
    """What the link is, if it cannot be a story whatever its score."""
    url = candidate.url
    if url.is_home and not (url.query and candidate.words >= 4):
        return "a home page"
    if url.is_file:
        return "a picture, a feed or a download"
    if url.is_archive and candidate.words < 4:
        return "an archive of a day or a month"
    return None if candidate.is_obvious and candidate.url.slug_words >= 5 else candidate.link.role
