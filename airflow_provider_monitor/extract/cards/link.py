"""A link on a listing, and what it is for."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.cards.names import is_title, name_words
from airflow_provider_monitor.extract.cards.title import own_title
from airflow_provider_monitor.extract.cards.wording import holds_date, is_headline_length, word_count
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.text import BLOCK_TAGS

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
