from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.response.block_page import block_page_of, forwarding_address
from airflow_provider_monitor.extract.response.needs_browser import is_app_shell
from airflow_provider_monitor.extract.response.pagination import frames_of
from airflow_provider_monitor.model.page import Page, Role

HOST = "https://news.example.com"
PROSE = "<p>Crews searched the northern ridge until dusk, and will go out again when the fog lifts.</p>" * 8
MENU = f"<nav>{'<a href=/world>World</a>' * 200}</nav>"
BANNER = (
    "<div id=cookie-bar><h1>We value your privacy</h1><p>We use cookies.</p><button>Accept</button></div>"
)
TEASERS = "".join(
    f"<div><a href=/{n}>The ferry timetable changes again, part {n}</a>{PROSE[:94]}</div>" for n in range(12)
)
APP = "<script src=/app.js></script>"


def html(body, path="/a", asked="/a", **page):
    url = path if "//" in path else HOST + path
    return Html(Page(url, body.encode(), datetime(2027, 1, 2, tzinfo=UTC), HOST + asked, **page))


def verdict(*args, **page):
    found = block_page_of(html(*args, **page))
    return found.kind if found else ""


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Page not found</h1>",
        f"{MENU}<h1>Oops! That page can’t be found.</h1><p>Try the search.</p>{TEASERS}",
        "<title>404 - Page not found | Harbour Post</title><h1>Harbour Post</h1><p>Try the search.</p>",
        "<h1><a href=/>Harbour Post</a></h1><h2>Sorry, we couldn't find that page</h2>",
        f"{BANNER}<h1>Error 404: Página no encontrada</h1>",
        "<h1>Die Seite wurde leider nicht gefunden</h1>",
        "<h1>Cette page n’existe plus</h1>",
        "<h1>Страница не найдена</h1>",
        "<h1>お探しのページは見つかりませんでした。</h1>",
    ],
)
def test_a_missing_page_is_a_soft_404(body):
    assert verdict(body) == verdict(body, role=Role.LISTING) == "soft 404"


@pytest.mark.parametrize(
    "body",
    [
        "<title>Just a moment...</title><h1>news.example.com</h1><p>Verify that you are human.</p>",
        "<title>Just a moment...</title><noscript>Turn scripts on</noscript>",
        "<h1>Just a moment...</h1><p>Checking your browser before you go on.</p>",
        "<h1>Access Denied</h1>You don't have permission to access this page.",
        "<h1>Are you a robot?</h1>",
        "<h1>Sind Sie ein Mensch?</h1>",
        "<p>Turn on scripts</p><script src='https://ct.captcha-delivery.com/c.js'></script>",
    ],
)
def test_a_test_for_robots_is_a_bot_challenge(body):
    assert verdict(body) == verdict(body, role=Role.LISTING, status=403) == "bot challenge"


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Your choices</h1><button>Agree</button>",
        f"<h1>Bevor Sie fortfahren</h1>{'<p>Wir setzen Cookies.</p>' * 40}<button>Zustimmen</button>",
        "<p>This site needs cookies.</p><form><input type=submit value='Accept all'></form>",
        BANNER,
    ],
)
def test_a_request_for_consent_alone_is_a_block_page(body):
    assert verdict(body) == verdict(body, role=Role.LISTING) == "consent wall"


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Hiker not found</h1><p>The search goes on.</p>",
        "<title>Not found - a diver's week | Post</title><h1>Not found - a diver's week</h1><p>Short.</p>",
        "<h1>404 jobs to go at the yard</h1><p>Short.</p>",
        f"<h1>Page not found</h1>{PROSE}",
        f"<h1>Page not found</h1><div>{PROSE.replace('<p>', '').replace('</p>', '<br>')}</div>",
        "<article><h1>Not found</h1><time>Today</time><p>The bell is still missing.</p></article>",
        "<h1>Access denied</h1><p>The footpath stays shut.</p>",
        "<article><h1>Are you a robot?</h1><p>A school quiz on robots has gone round the town.</p></article>",
        "<h1>Your choices</h1><p>Three parties stand on Sunday.</p>",
        f"<h1>Your choices</h1><p>Three parties stand on Sunday.</p>{BANNER}",
        "<h1>Cookie law passes</h1><p>Sites must ask for consent.</p><button>Accept</button>",
        f"{BANNER}<h1>Ferry late</h1><p>Fog.</p>",
        f"{BANNER}<div>Ferry late in fog.</div>",
        f"<div class=cookie-pending><h1>Ferry late</h1><p>Fog.</p></div>{BANNER}",
        "<h1>Ferry late</h1><p>A robot tug helped.</p><script>AwsWafIntegration.start()</script>",
        f"<div id=root></div>{BANNER}{APP}",
        f"<div id=root></div>{APP}<script>AwsWafIntegration.start()</script>",
        "",
    ],
)
def test_a_real_page_is_no_block_page(body):
    assert verdict(body) == ""


@pytest.mark.parametrize(
    ("landed", "expected"),
    [
        ("/", "soft 404"),
        ("/en/?utm_source=gone", "soft 404"),
        ("/errors/404.html", "soft 404"),
        ("/consent?to=/a", "consent wall"),
        ("https://consent.example.com/ask", "consent wall"),
        ("/account/login?next=/a", "consent wall"),
        ("/?p=17", ""),
        ("/#!/story/17", ""),
        ("/a/age-of-consent", ""),
    ],
)
def test_where_an_article_lands_may_give_it_away(landed, expected):
    assert verdict("<h1>Harbour Post</h1><p>Welcome.</p>", landed) == expected


def test_the_home_page_of_the_mobile_edition_is_the_home_page():
    assert verdict(PROSE, "https://m.news.example.com/") == "soft 404"
    assert verdict(PROSE, "https://ridge.example.com/") == ""


def test_a_story_may_move_to_a_site_of_its_own_or_an_unlucky_address():
    assert verdict(PROSE, "https://ridge.example.org/") == verdict(PROSE, "/law/consent") == ""
    assert verdict("<h1>Ferry late</h1><p>Fog.</p>", "/story/404") == ""
    assert verdict("<h1>Ferry late</h1><p>Fog.</p>", "/ab", "/old") == ""


def test_a_listing_may_move_to_the_home_page_but_not_to_a_block_page():
    assert verdict(TEASERS, "/", role=Role.LISTING) == ""
    assert verdict("<p>Choose.</p>", "/consent", role=Role.LISTING) == "consent wall"


def test_a_challenge_may_be_declared_in_a_header():
    assert verdict("", headers={"cf-mitigated": "challenge"}) == "bot challenge"


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("We’ll be back soon!", "outage"),
        ("503 Service Temporarily Unavailable", "outage"),
        ("Error establishing a database connection", "outage"),
        ("Too many requests", "outage"),
        ("Sorry, this content is not available in your region", "consent wall"),
        ("Are you 18 or older?", "consent wall"),
        ("Sign in", "consent wall"),
        ("Η σελίδα δεν βρέθηκε", "soft 404"),
    ],
)
def test_a_notice_is_no_story_but_a_story_may_be_headed_like_one(heading, kind):
    assert verdict(f"{MENU}<h1>{heading}</h1><p>Thank you for your patience.</p>") == kind
    assert verdict(f"<h1>{heading}</h1>{PROSE}") == ""


def test_a_short_listing_beside_a_login_box_is_no_block_page():
    body = "<h2>Sign in</h2><a href=/a>The ferry timetable changes again</a>"
    assert verdict(body, role=Role.LISTING) == ""


@pytest.mark.parametrize(
    ("body", "headers", "target"),
    [
        ("<p>Moved</p>", {"refresh": "0; url=/b"}, f"{HOST}/b"),
        ("<script>window.location.replace('/b');</script>Redirecting", {}, f"{HOST}/b"),
        ('<script>\n location.href = "\\/b"\n</script>', {}, f"{HOST}/b"),
        ("<script>if (old) location.href = '/b'</script>", {}, None),
        (f"<script>location.href = '/b'</script>{PROSE}", {}, None),
    ],
)
def test_a_stub_may_forward_by_a_header_or_a_script(body, headers, target):
    assert forwarding_address(html(body, headers=headers)) == target


@pytest.mark.parametrize("title", ["The Courier", "Log in", "Just a moment..."])
def test_a_frameset_leads_to_its_frames_and_is_no_block_page(title):
    body = f"""<html><head><title>{title}</title><base href="/site/">{APP}</head>
        <FRAMESET cols="20%,*"><FRAME SRC="menu.html"><frameset rows="*,1"><frame src="/news?p=1&amp;q=2">
        <frame src="about:blank"><frame><frame src="menu.html"><frame src="/a"></frameset>
        <noframes><body>Your browser shows no frames.</body></noframes></FRAMESET></html>"""
    page = html(body, role=Role.LISTING)
    assert frames_of(page) == [f"{HOST}/site/menu.html", f"{HOST}/news?p=1&q=2"]
    assert not is_app_shell(page)
    assert block_page_of(page) is None


def test_an_inline_frame_makes_no_frameset():
    assert frames_of(html("<iframe src=/advert></iframe>")) == []


@pytest.mark.parametrize(("more", "kind"), [("", "bot challenge"), (PROSE[:94], "")])
def test_a_challenge_in_the_template_of_a_dated_article_is_found(more, kind):
    date = "<meta property=article:published_time content=2027-01-01>"
    body = f"{date}<article><h1>Access denied</h1><p>Please verify you are a human.</p>{more}</article>"

    assert verdict(body) == kind
