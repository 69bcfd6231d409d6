"""Recognises pages that stand in for the one that was asked for.

To take a story for an obstacle is an omission, so each verdict needs a sign of the obstacle and the absence
of a story. The signs are cheap to check; the page is read through only when one of them shows.
"""

import re
from collections.abc import Iterator

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.response.block_signs import Suspect
from airflow_provider_monitor.extract.response.needs_browser import is_app_shell
from airflow_provider_monitor.extract.vocabulary import block_pages as words
from airflow_provider_monitor.model.page import BlockKind, BlockPage, Role
from airflow_provider_monitor.model.urls import host_of, url_key

_CODE_BYTES = 32 * 1024
_STUB_LINKS = 2  # "click here", and perhaps the home page; more may be a listing
_FORWARDS_WITHIN_SECONDS = 10  # a later refresh is for readers who have left the page open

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


def block_page_of(html: Html) -> BlockPage | None:
    page = Suspect(html)
    return (
        _bot_challenge(page) or _redirected(page) or _consent_wall(page) or _soft_404(page) or _notice(page)
    )


def forwarding_address(html: Html) -> str | None:
    """Where a page sends its reader at once, by a `refresh` or a script, if it has no story of its own."""
    targets = filter(None, map(html.resolve, _forwards(html)))
    target = next((url for url in targets if url_key(url) != url_key(html.url)), None)
    return target if target and _is_stub(html) else None


def _is_stub(html: Html) -> bool:
    return len(set(html.root.xpath("//a/@href"))) <= _STUB_LINKS and not Suspect(html).has_article


def _forwards(html: Html) -> Iterator[str]:
    metas = html.root.xpath("//meta[@http-equiv][not(ancestor::noscript)]")
    orders = [meta.get("content", "") for meta in metas if meta.get("http-equiv").lower() == "refresh"]
    for order in map(_REFRESH.fullmatch, [html.page.headers.get("refresh", ""), *orders]):
        if order and float(order["seconds"]) <= _FORWARDS_WITHIN_SECONDS:
            yield order["url"].strip("'\" ")
    for script in filter(None, map(_ONLY_FORWARDS.fullmatch, map(str.strip, html.scripts))):
        yield script["url"].replace("\\/", "/")


def block_page_at(asked: str, landed: str) -> BlockPage | None:
    """What the address alone says of the page that a request was redirected to."""
    new_names = _names_in(landed) - _names_in(asked)
    return next((reason for name, reason in _ADDRESSES if any(map(name.fullmatch, new_names))), None)


def is_sent_home(asked: str, landed: str) -> bool:
    return _is_home(landed) and not _is_home(asked)


def _bot_challenge(page: Suspect) -> BlockPage | None:
    headers, start = page.html.page.headers, page.html.page.body[:_CODE_BYTES]
    if headers.get("cf-mitigated") == "challenge" or headers.get("x-amzn-waf-action") in (
        "challenge",
        "captcha",
    ):
        return BlockPage(BlockKind.CHALLENGE, "the answer's headers say so")
    heading = page.headed(words.CHALLENGE_HEADING)
    if heading and (not page.texts or page.says(words.CHALLENGE_TALK)) and not page.has_article:
        return BlockPage(BlockKind.CHALLENGE, f"the page says “{heading}”")
    if any(code in start for code in words.CHALLENGE_CODE) and not page.has_content:
        is_mute = len(page.texts) <= 1 or heading or page.html.page.status >= 400
        return BlockPage(BlockKind.CHALLENGE, "the page holds only a test for robots") if is_mute else None
    return None


def _redirected(page: Suspect) -> BlockPage | None:
    asked, landed = page.html.page.requested_url, page.html.url
    if not asked or asked == landed:
        return None
    if page.html.page.role is not Role.LISTING and is_sent_home(asked, landed):
        same_site = host_of(asked).removeprefix("www.") == host_of(landed).removeprefix("www.")
        if same_site or not page.has_content:
            return BlockPage(BlockKind.MISSING, "redirected to the home page")
    reason = block_page_at(asked, landed)
    return reason if reason and not page.has_content else None


def _consent_wall(page: Suspect) -> BlockPage | None:
    heading = page.headed(words.CONSENT_HEADING)
    if heading and page.asks_to_agree and not page.has_article and _explains_consent(page):
        return BlockPage(BlockKind.CONSENT, f"the page says “{heading}”")
    if page.is_bare and page.asks_to_agree and page.talks_only_of_consent:
        # Under the banner of an app shell there is a page still to come.
        awaits_scripts = not page.html.page.rendered and is_app_shell(page.html)
        return (
            None
            if awaits_scripts
            else BlockPage(BlockKind.CONSENT, "the page holds only a request for consent")
        )
    return None


def _explains_consent(page: Suspect) -> bool:
    """The button may be a banner's, over a short story that happens to be headed like a wall."""
    return not page.prose_length or page.says(words.CONSENT_TALK) or page.says(words.AGREEMENT)


def _soft_404(page: Suspect) -> BlockPage | None:
    heading = page.headed(words.MISSING_HEADING)
    return (
        BlockPage(BlockKind.MISSING, f"the page says “{heading}”")
        if heading and not page.has_content
        else None
    )


def _notice(page: Suspect) -> BlockPage | None:
    for kind, phrases in ((BlockKind.OUTAGE, words.OUTAGE_HEADING), (BlockKind.CONSENT, words.GATE_HEADING)):
        if (heading := page.headed(phrases)) and page.is_notice:
            return BlockPage(kind, f"the page says “{heading}”")
    return None


def _is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(url_key(url)))


def _names_in(url: str) -> set[str]:
    """The host's first label, and the path's segments without their file types. `/story/404` is an id."""
    names = [part.partition(".")[0] for part in url.lower().partition("?")[0].split("/")[2:]]
    return {*names[:2], *(name for name in names[2:] if not name.isdigit())}
