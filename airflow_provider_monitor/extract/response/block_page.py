"""Recognises a block page: a bot challenge, a consent or login page, or an error sent instead of the page.

To mistake an article for one is an omission, so each check needs both a sign of a block page and the absence
of an article. The signs are cheap to check. The whole page is read only when one of them is there.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from propcache.api import cached_property

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.roles import SIDE_TAGS, content_elements, has_tag, is_banner
from airflow_provider_monitor.extract.dom.text import direct_text, line_of
from airflow_provider_monitor.extract.dom.tree import lineage
from airflow_provider_monitor.extract.response.needs_browser import is_app_shell
from airflow_provider_monitor.extract.response.pagination import frames_of
from airflow_provider_monitor.extract.vocabulary import block_pages as words
from airflow_provider_monitor.model.page import BlockKind, BlockPage, Role
from airflow_provider_monitor.model.urls import same_host_but_for_edition, url_key

_CODE_BYTES = 32 * 1024
_STUB_LINKS = 2  # "click here", and perhaps the home page; more may be a listing
_FORWARDS_WITHIN_SECONDS = 10  # a later refresh is for readers who have left the page open
_ARTICLE_LENGTH = 500  # characters in paragraphs that stand together; an error page explains itself in fewer
_LISTING_LINKS = 10  # headlines; a block page links to a few policies at most
_NOTICE_TEXTS = 12  # a login form has labels and buttons
_BARE_PAGE = 150  # elements

_ADDRESSES = (
    (words.CONSENT_ADDRESS, BlockPage(BlockKind.CONSENT, "redirected to a consent page")),
    (words.LOGIN_ADDRESS, BlockPage(BlockKind.CONSENT, "redirected to a login page")),
    (words.MISSING_ADDRESS, BlockPage(BlockKind.MISSING, "redirected to an error page")),
)
_REFRESH = re.compile(
    r"\s*(?P<seconds>\d{1,9})(?:\.\d*)?[;,\s]+(?:url\s*=)?(?P<url>.*)", re.IGNORECASE | re.DOTALL
)
_ONLY_FORWARDS = re.compile(
    r"(?:(?:window|document|top|self)\.)*location(?:(?:\.href)? ?= ?|\.(?:replace|assign)\( ?)"
    r"""(["'])(?P<url>[^"']+)\1 ?\)?;?"""
)
_HOME = re.compile(r"https?://[^/]+/(?:[a-z]{2}(?:-[a-z]{2})?/)?(?:home/?|index\.\w+)?", re.IGNORECASE)
_TITLE_BREAK = re.compile(r"\s[-–—·•»/]\s|\||::")
_CLAUSE_BREAK = re.compile(r"\s[-–—]\s|[|:,.!?¡¿…()。！、，]")
_DATED = (
    "//meta[@property='article:published_time'] | //*[@itemprop='datePublished'] | //article[.//h1]//time"
)
_BUTTONS = """//button | //input[@type='submit' or @type='button']
    | //a[@role='button' or contains(@class, 'btn') or contains(@class, 'button')]"""


def block_page_of(html: Html) -> BlockPage | None:
    """What kind of block page it is and why, or None for an ordinary page."""
    page = _PageSigns(html)
    return _bot_challenge(page) or _redirected(page) or _consent_page(page) or _error_page(page)


def block_page_at(asked: str, landed: str) -> BlockPage | None:
    """The block page that a request was redirected to, judging by the address alone."""
    new_names = _names_in(landed) - _names_in(asked)
    return next((reason for name, reason in _ADDRESSES if any(map(name.fullmatch, new_names))), None)


def is_sent_home(asked: str, landed: str) -> bool:
    """Whether a request for another page was redirected to a home page."""
    return _is_home(landed) and not _is_home(asked)


def forwarding_address(html: Html) -> str | None:
    """Where a page without an article sends its reader at once, by a `refresh` or a script."""
    targets = filter(None, map(html.resolve, _forwards(html)))
    target = next((url for url in targets if url_key(url) != url_key(html.url)), None)
    is_stub = target and len(set(html.root.xpath("//a/@href"))) <= _STUB_LINKS
    return target if is_stub and not _PageSigns(html).has_article else None


class _PageSigns:
    """The facts about a page that the checks need, each worked out at most once."""

    def __init__(self, html: Html) -> None:
        self.html = html

    def heading_among(self, phrases: re.Pattern[str]) -> str | None:
        """The page's heading, or a part of its title, if it consists of these phrases."""
        if self._headings and all(_consists_of(phrases, heading) for heading in self._headings):
            return self._headings[0]
        part = next((part for part in self._title_parts if _consists_of(phrases, part)), None)
        # "Not found - a diver's week" is split as a title, but the heading shows that it is one headline.
        return None if part is None or any(part in heading for heading in self._headings) else part

    def says(self, phrases: re.Pattern[str]) -> bool:
        return any(phrases.search(text.lower()) for text in self.texts)

    def says_only(self, phrases: re.Pattern[str]) -> bool:
        """Whether its paragraphs are all among the phrases, as on a notice in the article's own template."""
        texts = [line_of(element) for element in self._elements if element.tag == "p"]
        has_no_other_prose = 0 < self.prose_length <= sum(map(len, texts))
        return has_no_other_prose and all(_consists_of(phrases, text) for text in texts)

    @cached_property
    def has_content(self) -> bool:
        """Whether it has an article's prose or, as a listing, links to stories."""
        if self.html.page.role is Role.LISTING:
            has_links = self._headline_links >= _LISTING_LINKS or bool(frames_of(self.html))
            return has_links and not self.heading_among(words.MISSING_HEADING)
        length = self.prose_length
        return length >= _ARTICLE_LENGTH or bool(length and self.html.root.xpath(_DATED))

    @cached_property
    def has_article(self) -> bool:
        """Like `has_content`, but a short `article` counts too. Challenges seldom have that element."""
        has_headline = any(each.tag == "article" and has_tag(each, "h1") for each in self._elements)
        return self.has_content or (has_headline and self.prose_length > 0)

    @cached_property
    def is_notice(self) -> bool:
        """Whether it has only a few words, and neither an article nor a link to one."""
        return len(self.texts) <= _NOTICE_TEXTS and not (self.has_article or self._headline_links)

    @cached_property
    def texts(self) -> list[str]:
        return [text for element in self._elements if (text := direct_text(element))]

    @property
    def has_one_text_at_most(self) -> bool:
        return not any(islice(filter(None, map(direct_text, content_elements(self.html.root))), 1, 2))

    @cached_property
    def asks_to_agree(self) -> bool:
        labels = (f"{each.get('value', '')} {line_of(each)}" for each in self.html.root.xpath(_BUTTONS))
        return any(words.AGREEMENT.search(label.lower()) for label in labels)

    @cached_property
    def is_only_about_consent(self) -> bool:
        """Whether all its text is about consent. An article about cookies has a headline too."""
        headings = map(line_of, self.html.root.iter("h1"))
        return (
            all(_consists_of(words.CONSENT_HEADING, heading) for heading in headings)
            and not any(element.tag in ("h2", "h3", "article", "img") for element in self._elements)
            and all(words.CONSENT_TEXT.search(text.lower()) for text in self.texts)
            and bool(words.CONSENT_TEXT.search(line_of(self.html.root).lower()))
        )

    @cached_property
    def prose_length(self) -> int:
        """The most characters in paragraphs that share a parent. Text about consent does not count."""
        lengths: Counter[Element | None] = Counter()
        for element in self._elements:
            text = line_of(element) if element.tag == "p" else direct_text(element)
            if element.tag in ("p", "div") and not words.CONSENT_TEXT.search(text.lower()):
                lengths[element.getparent()] += len(text)
        return max(lengths.values(), default=0)

    @cached_property
    def _headings(self) -> list[str]:
        for tag in ("h1", "h2"):
            own = (each for each in islice(self.html.root.iter(tag), 4) if not _is_site_heading(each))
            if headings := list(filter(None, map(line_of, own))):
                return headings
        return []

    @cached_property
    def _headline_links(self) -> int:
        return sum(element.tag == "a" and len(line_of(element)) > 25 for element in self._elements)

    @cached_property
    def _title_parts(self) -> list[str]:
        return [part.strip() for part in _TITLE_BREAK.split(self.html.root.findtext("head/title") or "")]

    @cached_property
    def _elements(self) -> list[Element]:
        return list(content_elements(self.html.root))


def _forwards(html: Html) -> Iterator[str]:
    metas = html.root.xpath("//meta[@http-equiv][not(ancestor::noscript)]")
    refreshes = [meta.get("content", "") for meta in metas if meta.get("http-equiv").lower() == "refresh"]
    for refresh in map(_REFRESH.fullmatch, [html.page.headers.get("refresh", ""), *refreshes]):
        if refresh and float(refresh["seconds"]) <= _FORWARDS_WITHIN_SECONDS:
            yield refresh["url"].strip("'\" ")
    for script in filter(None, map(_ONLY_FORWARDS.fullmatch, map(str.strip, html.scripts))):
        yield script["url"].replace("\\/", "/")


def _bot_challenge(page: _PageSigns) -> BlockPage | None:
    headers, start = page.html.page.headers, page.html.page.body[:_CODE_BYTES]
    if any(headers.get(name) in ("challenge", "captcha") for name in ("cf-mitigated", "x-amzn-waf-action")):
        return BlockPage(BlockKind.CHALLENGE, "the answer's headers say so")
    heading = page.heading_among(words.CHALLENGE_HEADING)
    if heading and _is_only_a_challenge(page):
        return _headed(BlockKind.CHALLENGE, heading)
    may_be_a_test = heading or page.html.page.status >= 400 or page.has_one_text_at_most
    if may_be_a_test and any(code in start for code in words.CHALLENGE_CODE) and not page.has_content:
        return BlockPage(BlockKind.CHALLENGE, "the page holds only a test for robots")
    return None


def _is_only_a_challenge(page: _PageSigns) -> bool:
    """Whether its text, if any, is worded like a challenge, and it has no article besides."""
    is_worded_so = not page.texts or page.says(words.CHALLENGE_TEXT)
    return is_worded_so and (not page.has_article or page.says_only(words.CHALLENGE_HEADING))


def _redirected(page: _PageSigns) -> BlockPage | None:
    asked, landed = page.html.page.requested_url, page.html.url
    if not asked or asked == landed:
        return None
    is_home = page.html.page.role is not Role.LISTING and is_sent_home(asked, landed)
    # An article may move to the home page of a subdomain of its own.
    if is_home and (same_host_but_for_edition(asked, landed) or not page.has_content):
        return BlockPage(BlockKind.MISSING, "redirected to the home page")
    reason = block_page_at(asked, landed)
    return reason if reason and not page.has_content else None


def _consent_page(page: _PageSigns) -> BlockPage | None:
    heading = page.heading_among(words.CONSENT_HEADING)
    if heading and page.asks_to_agree and not page.has_article and _explains_consent(page):
        return _headed(BlockKind.CONSENT, heading)
    is_bare = next(islice(page.html.root.iter(), _BARE_PAGE, None), None) is None
    is_request = is_bare and page.asks_to_agree and page.is_only_about_consent
    # Under the banner of an app shell there is a page still to come.
    if is_request and (page.html.page.rendered or not is_app_shell(page.html)):
        return BlockPage(BlockKind.CONSENT, "the page holds only a request for consent")
    return None


def _explains_consent(page: _PageSigns) -> bool:
    """Whether its text, if any, is about consent. A short article may have such a heading, and a banner."""
    return not page.prose_length or page.says(words.CONSENT_TEXT) or page.says(words.AGREEMENT)


def _error_page(page: _PageSigns) -> BlockPage | None:
    """A soft 404, an outage, or a request to log in."""
    if (heading := page.heading_among(words.MISSING_HEADING)) and not page.has_content:
        return _headed(BlockKind.MISSING, heading)
    for kind, phrases in ((BlockKind.OUTAGE, words.OUTAGE_HEADING), (BlockKind.CONSENT, words.GATE_HEADING)):
        if (heading := page.heading_among(phrases)) and page.is_notice:
            return _headed(kind, heading)
    return None


def _headed(kind: BlockKind, heading: str) -> BlockPage:
    return BlockPage(kind, f"the page says “{heading}”")


def _is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(url_key(url)))


def _names_in(url: str) -> set[str]:
    """The host's first label, and the path's segments without their file types. `/story/404` is an id."""
    names = [part.partition(".")[0] for part in url.lower().partition("?")[0].split("/")[2:]]
    return {*names[:2], *(name for name in names[2:] if not name.isdigit())}


def _is_site_heading(heading: Element) -> bool:
    """Whether it is a logo, or heads a menu, a sidebar or a banner."""
    is_logo = "logo" in heading.get("class", "") or heading.find("a[@href='/']") is not None
    return is_logo or any(each.tag in SIDE_TAGS or is_banner(each) for each in lineage(heading))


def _consists_of(phrases: re.Pattern[str], text: str) -> bool:
    clauses = _clauses(text)
    return bool(clauses) and all(map(phrases.fullmatch, clauses))


@lru_cache(maxsize=64)  # each heading is compared with five lists of phrases
def _clauses(text: str) -> list[str]:
    """The parts of a heading between its punctuation, without apologies such as "Oops"."""
    clauses = (clause.strip() for clause in _CLAUSE_BREAK.split(text.lower().replace("’", "'")))
    return [clause for clause in clauses if clause and not words.APOLOGY.fullmatch(clause)]
