"""The evidence for and against a link being a story. No signal decides alone."""

from collections.abc import Callable
from dataclasses import dataclass

from airflow_provider_monitor.extract.dom.names import name_words
from airflow_provider_monitor.extract.listing.auto.candidates import Candidate, Region
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length


@dataclass(frozen=True)
class Signal:
    weight: float
    reason: str
    applies: Callable[[Candidate], bool]


def _is_plain_address(candidate: Candidate) -> bool:
    return not candidate.address.is_numbered and candidate.address.slug_words < 3 and candidate.words < 4


def _heads_an_article(candidate: Candidate) -> bool:
    return candidate.card.element.tag == "article" and candidate.link.heading is not None


def _is_control(candidate: Candidate) -> bool:
    """`login` is no sign of one: a story behind a paywall may have that name too."""
    link, names = candidate.link, name_words(candidate.link.element)
    is_tool = "tool" in names and not is_headline_length(link.text)
    return link.heading is None and (is_tool or "password" in names)


def _has_picture(candidate: Candidate) -> bool:
    return candidate.card.element.find(".//img") is not None


SIGNALS = (
    Signal(1.0, "has the length of a headline", lambda c: c.words >= 4),
    Signal(1.0, "has the length of a sentence", lambda c: c.words >= 6),
    Signal(1.0, "is a heading", lambda c: c.link.heading is not None),
    Signal(0.5, "stands in an article element", lambda c: c.region is Region.ARTICLE),
    Signal(1.5, "is the one heading of an article element", _heads_an_article),
    Signal(0.5, "has a picture", _has_picture),
    Signal(1.0, "has a date beside it", lambda c: c.card.is_dated),
    Signal(1.5, "has a date or an id in its address", lambda c: c.address.is_numbered),
    Signal(0.5, "has words in its address", lambda c: c.address.slug_words >= 3),
    Signal(1.0, "has a sentence in its address", lambda c: c.address.slug_words >= 5),
    Signal(-4.0, "an advert", lambda c: c.region is Region.ADVERT or c.address.is_advert),
    Signal(-3.0, "in a menu", lambda c: c.region is Region.MENU),
    Signal(-3.0, "in the footer", lambda c: c.region is Region.FOOTER),
    Signal(-4.0, "on another site", lambda c: c.is_foreign),
    Signal(-4.0, "a link within running text", lambda c: c.link.is_in_prose),
    Signal(-4.0, "a control, such as a password link", _is_control),
    Signal(-3.0, "a section that holds other stories", lambda c: c.is_folder),
    Signal(-5.0, "repeats the title of another link", lambda c: c.is_echo),
    Signal(-2.0, "a service page, such as contact or sign-in", lambda c: c.address.is_service),
    Signal(-2.0, "a social network", lambda c: c.address.is_social),
    Signal(-2.0, "a label that many cards carry", lambda c: c.is_label),
    Signal(-1.5, "has no text", lambda c: not c.words),
    Signal(-1.0, "a single word", lambda c: c.words < 2),
    Signal(-1.0, "has the address of a section", _is_plain_address),
)


def veto(candidate: Candidate) -> str | None:
    """Why the link cannot be a story, whatever else speaks for it."""
    address = candidate.address
    if address.is_home and not (address.query and candidate.words >= 4):
        return "a home page"
    if address.is_file:
        return "a picture, a feed or a download"
    if address.is_archive and candidate.words < 4:
        return "an archive of a day or a month"
    return None if candidate.is_evident and candidate.address.slug_words >= 5 else candidate.link.side_role
