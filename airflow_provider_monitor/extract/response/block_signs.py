"""The signs by which a page is told from an obstacle."""

import re
from collections import Counter
from itertools import islice

from propcache.api import cached_property

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.roles import content_elements, is_banner
from airflow_provider_monitor.extract.dom.text import direct_text, line_of
from airflow_provider_monitor.extract.response.pagination import frames_of
from airflow_provider_monitor.extract.vocabulary import block_pages as words
from airflow_provider_monitor.model.page import Role

_STORY_LENGTH = 500  # characters in paragraphs that stand together; an error page explains itself in fewer
_LISTING_LINKS = 10  # headlines; a wall links to a few policies at most
_NOTICE_TEXTS = 12  # a login form has labels and buttons
_BARE_PAGE = 150  # elements

_TITLE_BREAK = re.compile(r"\s[-–—·•»/]\s|\||::")
_CLAUSE_BREAK = re.compile(r"\s[-–—]\s|[|:,.!?¡¿…()。！、，]")
_DATED = (
    "//meta[@property='article:published_time'] | //*[@itemprop='datePublished'] | //article[.//h1]//time"
)
_BUTTONS = """//button | //input[@type='submit' or @type='button']
    | //a[@role='button' or contains(@class, 'btn') or contains(@class, 'button')]"""


def _consists_of(phrases: re.Pattern[str], text: str) -> bool:
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(text.lower().replace("’", "'"))]
    meant = [clause for clause in clauses if clause and not words.APOLOGY.fullmatch(clause)]
    return bool(meant) and all(map(phrases.fullmatch, meant))


class Suspect:
    """What the verdicts ask about a page, each worked out at most once."""

    def __init__(self, html: Html) -> None:
        self.html = html

    def headed(self, phrases: re.Pattern[str]) -> str | None:
        """The page's heading, or a part of its title, if that is one of the phrases."""
        if self._headings and all(_consists_of(phrases, heading) for heading in self._headings):
            return self._headings[0]
        part = next((part for part in self._title_parts if _consists_of(phrases, part)), None)
        # "Not found - a diver's week" is split as a title, but the heading shows that it is one headline.
        return None if part is None or any(part in heading for heading in self._headings) else part

    def says(self, talk: re.Pattern[str]) -> bool:
        return any(talk.search(text.lower()) for text in self.texts)

    @cached_property
    def has_content(self) -> bool:
        if self.html.page.role is Role.LISTING:
            leads_on = self._headline_links >= _LISTING_LINKS or bool(frames_of(self.html))
            return leads_on and not self.headed(words.MISSING_HEADING)
        return self.prose_length >= _STORY_LENGTH or bool(self.prose_length and self.html.root.xpath(_DATED))

    @cached_property
    def has_article(self) -> bool:
        """Error pages are made from the site's templates, but walls and challenges seldom are."""
        return self.has_content or any(
            element.tag == "article" and element.find(".//h1") is not None and self.prose_length
            for element in self._own
        )

    @cached_property
    def is_notice(self) -> bool:
        """It has a few words of its own, and neither a story nor a link to one."""
        return len(self.texts) <= _NOTICE_TEXTS and not (self.has_article or self._headline_links)

    @cached_property
    def texts(self) -> list[str]:
        return [text for element in self._own if (text := direct_text(element))]

    @cached_property
    def is_bare(self) -> bool:
        return next(islice(self.html.root.iter(), _BARE_PAGE, None), None) is None

    @cached_property
    def asks_to_agree(self) -> bool:
        labels = (
            button.get("value", "") + " " + line_of(button) for button in self.html.root.xpath(_BUTTONS)
        )
        return any(words.AGREEMENT.search(label.lower()) for label in labels)

    @cached_property
    def talks_only_of_consent(self) -> bool:
        """A story may be about cookies too, but then it has a headline."""
        headings = map(line_of, self.html.root.iter("h1"))
        return (
            all(_consists_of(words.CONSENT_HEADING, heading) for heading in headings)
            and not any(element.tag in ("h2", "h3", "article", "img") for element in self._own)
            and all(words.CONSENT_TALK.search(text.lower()) for text in self.texts)
            and bool(words.CONSENT_TALK.search(line_of(self.html.root).lower()))
        )

    @cached_property
    def _headings(self) -> list[str]:
        for tag in ("h1", "h2"):
            own = (each for each in islice(self.html.root.iter(tag), 4) if not _is_furniture(each))
            if headings := list(filter(None, map(line_of, own))):
                return headings
        return []

    @cached_property
    def _headline_links(self) -> int:
        return sum(element.tag == "a" and len(line_of(element)) > 25 for element in self._own)

    @cached_property
    def _title_parts(self) -> list[str]:
        return [part.strip() for part in _TITLE_BREAK.split(self.html.root.findtext("head/title") or "")]

    @cached_property
    def _own(self) -> list[Element]:
        return list(content_elements(self.html.root))

    @cached_property
    def prose_length(self) -> int:
        """The longest run of paragraphs. Teasers each have their own parent; a wall's terms do not count."""
        lengths: Counter[Element | None] = Counter()
        for element in self._own:
            text = line_of(element) if element.tag == "p" else direct_text(element)
            if element.tag in ("p", "div") and not words.CONSENT_TALK.search(text.lower()):
                lengths[element.getparent()] += len(text)
        return max(lengths.values(), default=0)


def _is_furniture(heading: Element) -> bool:
    is_logo = "logo" in heading.get("class", "") or heading.find("a[@href='/']") is not None
    around = (heading, *heading.iterancestors())
    return is_logo or any(each.tag in ("nav", "footer", "aside") or is_banner(each) for each in around)
