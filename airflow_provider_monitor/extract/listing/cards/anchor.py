"""A listing's links: what each is for, and which is a story's main link."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_title, name_words
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS
from airflow_provider_monitor.extract.listing.cards.title import label_of, own_title
from airflow_provider_monitor.extract.vocabulary.phrases import holds_date
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length, word_count

TAG, AUTHOR, COMMENTS, SHARE, PAGINATION = (
    "a tag or category",
    "an author's page",
    "a link to comments",
    "a share button",
    "pagination",
)
_ROLE_BY_REL = {"tag": TAG, "category": TAG, "author": AUTHOR, "next": PAGINATION, "prev": PAGINATION}
_ROLE_BY_URL = {
    TAG: re.compile(
        r"/(?:tags?|categor(?:y|ies|ia|ie)|kategori[ea]?|topics?|temas?|themen|thema|labels?|sections?|rubri\w+)"
        r"/[^/\d][^/]*/?$|[?&](?:tag|cat|category)=[^&]*$"
    ),
    AUTHOR: re.compile(
        r"/(?:authors?|autor(?:es|en|e)?|auteurs?|by|profiles?|people|staff|contributors?|users?|members?)"
        r"/(?:\d+/)?[^/]+/?$|[?&]author=[^&]*$"
    ),
    COMMENTS: re.compile(r"/comments/?$|[?&]replytocom="),
    SHARE: re.compile(
        r"/(?:share|sharer|intent|shareArticle)(?:[/.?]|$)|[?&]share=|[?&](?:u|url)=https?(?::|%3A)"
    ),
    PAGINATION: re.compile(r"/(?:page|pagina|seite)[/-]?\d+/?(?:\?|$)|[?&](?:page|paged|pagina)=\d+$"),
}
_SURELY_A_TAG = re.compile(r"/(?:tag|category)(?:/[a-z]+(?:-[a-z]+)?){1,3}/?$")
# A sentence runs into the link. After a time, a colon or a dash, a headline begins.
_RUNS_ON = re.compile(r"[^\W\d][,.(\"“]?\s*\Z")
_ROLE_BY_NAME = {
    TAG: {"tag", "tags", "category", "categories", "cat", "kicker", "topic", "rubric", "eyebrow"},
    AUTHOR: {"author", "authors", "byline", "avatar"},
    COMMENTS: {"comment", "comments"},
    SHARE: {"share", "sharing", "social"},
    PAGINATION: {"pagination", "pager", "paging"},
}

_TEMPLATE_LEVELS = 6


@dataclass(eq=False)
class Anchor:
    element: Element
    url: str

    @cached_property
    def text(self) -> str | None:
        """The title that the link itself carries."""
        return own_title(self.element)

    @cached_property
    def heading(self) -> Element | None:
        """The heading, by tag or by name, that the link stands in or holds."""
        near = [*islice(self.element.iterancestors(), 2), *islice(self.element.iter("*"), 40)]
        return next(filter(is_title, near), None)

    @cached_property
    def side_role(self) -> str | None:
        """What the link is, if it only goes with a story."""
        for relation in self.element.get("rel", "").split():
            if relation in _ROLE_BY_REL:
                return _ROLE_BY_REL[relation]
        if _SURELY_A_TAG.search(self.url):
            return TAG
        if self.heading is not None and is_headline_length(self.text):
            return None  # some sites keep their stories under /topics/ or /people/
        return self._role_by_url() or self._role_by_name()

    @cached_property
    def is_in_prose(self) -> bool:
        """Whether it is a few words within running text."""
        parent = self.element.getparent()
        if parent is None or self.heading is not None or (parent.tag != "p" and len(self.element)):
            return False
        previous = self.element.getprevious()
        before = parent.text if previous is None else "" if previous.tag in BLOCK_TAGS else previous.tail
        if not before or holds_date(before) or not _RUNS_ON.search(before):
            return False
        return word_count(f"{before} {self.element.tail or ''}") >= (4 if parent.tag == "p" else 6)

    @cached_property
    def shape(self) -> tuple[str, ...]:
        """What the addresses of one site's stories have in common."""
        parts = urlsplit(self.url)
        steps = [_shape_of(step) for step in parts.path.split("/") if step]
        return (parts.netloc, *steps, *sorted(re.findall(r"([^&=]+)=", parts.query)))

    def _role_by_url(self) -> str | None:
        return next((role for role, pattern in _ROLE_BY_URL.items() if pattern.search(self.url)), None)

    def _role_by_name(self) -> str | None:
        if is_headline_length(self.text):
            return None
        near = [self.element, *islice(self.element.iterancestors(), 1)]
        words = frozenset().union(*map(name_words, near))
        return next((role for role, names in _ROLE_BY_NAME.items() if words & names), None)


def _shape_of(step: str) -> str:
    return "0" if step.isdigit() else "a0" if re.search(r"\d{4}", step) and "-" not in step else "a"


def stories_among(links: Sequence[Anchor]) -> list[Anchor]:
    """The main link and any that lead to further stories, one for each URL, in page order."""
    if len(links) < 2:
        return list(links)
    main = max(links, key=prominence)
    chosen = {main.url: main}
    for link in sorted(links, key=prominence, reverse=True):
        if link.url not in chosen and is_rival(link, main):
            chosen[link.url] = link
    return [link for link in links if chosen.get(link.url) is link]


def prominence(link: Anchor) -> tuple[bool, ...]:
    is_long = is_headline_length(link.text)
    is_headed = link.heading is not None
    return (
        link.side_role is None,
        not link.is_in_prose,
        is_headed and is_long,
        link.heading is not None and link.heading.tag in HEADINGS[:4],
        is_long,
        is_headed,
        link.text is None and label_of(link.element) is not None,
    )


def is_rival(other: Anchor, main: Anchor) -> bool:
    """Whether `other` leads to a story of its own. When in doubt it does: a lost story costs more."""
    if other.side_role not in (None, main.side_role) or (other.is_in_prose and not main.is_in_prose):
        return False
    return is_headline_length(other.text) or _are_peers(other, main)


def _are_peers(short: Anchor, main: Anchor) -> bool:
    """Whether a link with few words has the place or the address of a story like `main`."""
    parent, mains_parent = short.element.getparent(), main.element.getparent()
    is_deep_like_main = short.shape == main.shape and len(short.shape) > 2  # kickers lead to `/world`
    if parent is None or mains_parent is None:
        return False
    if parent is mains_parent:
        return is_deep_like_main or (short.shape == main.shape and not is_headline_length(main.text))
    if _tags(short.element.iterancestors()) == _tags(main.element.iterancestors()):
        return parent.tag == "li" or name_words(parent) == name_words(mains_parent) or is_deep_like_main
    return (is_deep_like_main and parent.tag == "li") or (
        short.shape == main.shape and short.heading is not None
    )


def _tags(ancestors: Iterable[Element]) -> list[object]:
    return [ancestor.tag for ancestor in islice(ancestors, _TEMPLATE_LEVELS)]
