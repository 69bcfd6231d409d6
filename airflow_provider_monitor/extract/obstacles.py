"""Recognises pages that stand in for the one that was asked for.

To take a story for an obstacle is an omission, so each verdict needs a sign of the obstacle and the absence
of a story. The signs are cheap to check; the page is read through only when one of them shows.
"""

import re
from collections import Counter
from functools import cached_property
from itertools import islice

from airflow_provider_monitor.extract import obstacle_words as words
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.own_content import direct_text, is_banner, own_elements
from airflow_provider_monitor.extract.shells import is_app_shell
from airflow_provider_monitor.extract.text import line_of
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.urls import host_of, url_key

_STORY_LENGTH = 500  # characters in paragraphs that stand together; an error page explains itself in fewer
_LISTING_LINKS = 10  # headlines; a wall links to a few policies at most
_BARE_PAGE = 150  # elements
_CODE_BYTES = 32 * 1024

_HOME = re.compile(r"https?://[^/]+/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:home/?|index\.\w+)?", re.IGNORECASE)
_TITLE_BREAK = re.compile(r"\s[-–—·•»/]\s|\||::")
_CLAUSE_BREAK = re.compile(r"\s[-–—]\s|[|:,.!?¡¿…()。！、，]")
_DATED = (
    "//meta[@property='article:published_time'] | //*[@itemprop='datePublished'] | //article[.//h1]//time"
)
_BUTTONS = """//button | //input[@type='submit' or @type='button']
    | //a[@role='button' or contains(@class, 'btn') or contains(@class, 'button')]"""


def obstacle(html: Html) -> str | None:
    """A reason that starts with "consent wall", "bot challenge" or "soft 404", or None for a real page."""
    page = _Suspect(html)
    return _bot_challenge(page) or _redirected(page) or _consent_wall(page) or _soft_404(page)


def _bot_challenge(page: "_Suspect") -> str | None:
    headers, start = page.html.page.headers, page.html.page.body[:_CODE_BYTES]
    if headers.get("cf-mitigated") == "challenge" or headers.get("x-amzn-waf-action") in (
        "challenge",
        "captcha",
    ):
        return "bot challenge: the answer's headers say so"
    heading = page.headed(words.CHALLENGE_HEADING)
    if heading and (not page.texts or page.says(words.CHALLENGE_TALK)) and not page.has_content:
        return f"bot challenge: the page says “{heading}”"
    if any(code in start for code in words.CHALLENGE_CODE) and not page.has_content:
        is_mute = (
            len(page.texts) <= 1 or heading or page.html.page.status >= 400 or page.says(words.CHALLENGE_TALK)
        )
        return "bot challenge: the page holds only a test for robots" if is_mute else None
    return None


def _redirected(page: "_Suspect") -> str | None:
    asked, landed = page.html.page.requested_url, page.html.url
    if not asked or asked == landed:
        return None
    if page.html.page.role is not Role.LISTING and _is_home(landed) and not _is_home(asked):
        same_site = host_of(asked).removeprefix("www.") == host_of(landed).removeprefix("www.")
        if same_site or not page.has_content:
            return "soft 404: redirected to the home page"
    new_names = _names_in(landed) - _names_in(asked)
    for address, reason in (
        (words.CONSENT_ADDRESS, "consent wall: redirected to a consent page"),
        (words.LOGIN_ADDRESS, "consent wall: redirected to a login page"),
        (words.MISSING_ADDRESS, "soft 404: redirected to an error page"),
    ):
        if any(map(address.fullmatch, new_names)) and not page.has_content:
            return reason
    return None


def _consent_wall(page: "_Suspect") -> str | None:
    heading = page.headed(words.CONSENT_HEADING)
    if heading and page.asks_to_agree and not page.has_content:
        return f"consent wall: the page says “{heading}”"
    if page.is_bare and page.asks_to_agree and page.talks_only_of_consent:
        # Under the banner of an app shell there is a page still to come.
        awaits_scripts = not page.html.page.rendered and is_app_shell(page.html)
        return None if awaits_scripts else "consent wall: the page holds only a request for consent"
    return None


def _soft_404(page: "_Suspect") -> str | None:
    heading = page.headed(words.MISSING_HEADING)
    return f"soft 404: the page says “{heading}”" if heading and not page.has_content else None


def _is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(url_key(url)))


def _names_in(url: str) -> set[str]:
    """The host's first label, and the path's segments without their file types."""
    return {part.partition(".")[0] for part in url.lower().partition("?")[0].split("/")[2:]}


def _consists_of(phrases: re.Pattern[str], text: str) -> bool:
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(text.lower().replace("’", "'"))]
    meant = [clause for clause in clauses if clause and not words.APOLOGY.fullmatch(clause)]
    return bool(meant) and all(map(phrases.fullmatch, meant))


class _Suspect:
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
            links = (element for element in self._own if element.tag == "a" and len(line_of(element)) > 25)
            return sum(1 for _ in links) >= _LISTING_LINKS and not self.headed(words.MISSING_HEADING)
        return self._prose_length >= _STORY_LENGTH or bool(
            self._prose_length and self.html.root.xpath(_DATED)
        )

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
    def _title_parts(self) -> list[str]:
        return [part.strip() for part in _TITLE_BREAK.split(self.html.root.findtext("head/title") or "")]

    @cached_property
    def _own(self) -> list[Element]:
        return list(own_elements(self.html.root))

    @cached_property
    def _prose_length(self) -> int:
        """The longest run of paragraphs. Teasers each have their own parent, and a wall's terms do not count."""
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
