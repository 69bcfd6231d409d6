import json
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.model.headline import Headline

SITE = "https://news.example.com"
TEXT = '<p class="text">The quay reopened.</p>'


def ld(**properties):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **properties})}</script>'


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


@pytest.fixture
def story(read):
    return lambda markup, **options: read(markup + TEXT, content=".text", **options)


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Quay reopens | The Courier</title>", "Quay reopens"),
        (
            meta("og:site_name", "Courier") + "<title>Quay reopens - at last - The Courier</title>",
            "Quay reopens - at last",
        ),
        (
            meta("og:title", "Harbour news you must see") + "<article><h1>Quay reopens</h1></article>",
            "Quay reopens",
        ),
        (
            '<title>Quay reopens</title><h1><a href="/">Courier</a></h1>'
            "<h1>Offers</h1><h1>Quay reopens today</h1>",
            "Quay reopens today",
        ),
        (
            ld(headline="Quay reopens") + "<h1><span>Live 12:03</span> <span>Quay reopens</span></h1>",
            "Quay reopens",
        ),
        (ld(headline="Acme &amp; Globex"), "Acme & Globex"),
    ],
)
def test_title(story, markup, title):
    assert story(markup).title == title


@pytest.mark.parametrize(
    ("markup", "published"),
    [
        (ld(datePublished="2027-01-01T09:30:00Z"), "2027-01-01T09:30:00+00:00"),
        (meta("article:published_time", "2027-01-01T09:30"), "2027-01-01T09:30:00+01:00"),
        (
            ld(datePublished="2027-01-01") + meta("article:published_time", "2027-01-01T09:30Z"),
            "2027-01-01T09:30:00+00:00",
        ),
        ('<span itemprop="datePublished" content="2027-01-01T09:30"></span>', "2027-01-01T09:30:00+01:00"),
        (
            """<header><time datetime="2027-01-02T12:00">now</time></header><article><h1>Quay</h1>
            <time class="updated" datetime="2027-01-02T11:00"></time>
            <time datetime="2027-01-01T09:30"></time></article>""",
            "2027-01-01T09:30:00+01:00",
        ),
        ("<h1>Quay</h1><span>01.01.2027 09:30</span>", "2027-01-01T09:30:00+01:00"),
        ('<h1>Quay</h1><p class="date">1 de enero de 2027, 09:30</p>', "2027-01-01T09:30:00+01:00"),
    ],
)
def test_published(story, markup, published):
    assert story(markup, timezone="Europe/Madrid", language="es").published.isoformat() == published


@pytest.mark.parametrize(
    "markup",
    [
        '<header><time datetime="2027-01-02T12:00">now</time></header><h1>Quay</h1>',
        '<h1>Quay</h1><span class="date">5 minutes ago</span>',
        '<h1>Quay</h1><aside><time datetime="2027-01-02T11:00">Another story</time></aside>',
    ],
)
def test_a_time_that_moves_with_the_clock_is_not_the_publication(story, markup):
    assert story(markup).published is None


@pytest.mark.parametrize(
    ("markup", "authors"),
    [
        (
            ld(author=[{"name": "Harbour Desk"}, {"givenName": "City", "familyName": "Desk"}]),
            ("Harbour Desk", "City Desk"),
        ),
        (ld(author={"@id": "#d"}, **{"@graph": [{"@id": "#d", "name": "Harbour Desk"}]}), ("Harbour Desk",)),
        (meta("author", "By Harbour Desk and City Desk"), ("Harbour Desk", "City Desk")),
        (meta("article:author", "https://social.test/desk"), ()),
        (
            ld(author="Courier", publisher={"name": "Courier"})
            + '<h1>Quay</h1><a rel="author">City Desk</a>',
            ("City Desk",),
        ),
        ('<h1>Quay</h1><p class="byline">By City Desk <time>12:03</time></p>', ("City Desk",)),
    ],
)
def test_authors(story, markup, authors):
    assert story(markup).authors == authors


def test_teasers_in_json_ld_are_not_the_article(story):
    markup = ld(url="/b", headline="Ferry fares rise") + ld(url="/a", headline="Quay reopens")
    assert story(markup).title == "Quay reopens"


@pytest.mark.parametrize("odd", [None, 7, [], [[None]], {"@id": []}, {"name": {"x": 1}}, "http://["])
def test_json_ld_of_any_shape_is_survived(read, odd):
    keys = """headline author publisher image datePublished hasPart wordCount url mainEntityOfPage
    articleBody @graph"""
    markup = ld(isAccessibleForFree=False, **dict.fromkeys(keys.split(), odd)) * 2 + TEXT
    assert read(markup).text == "The quay reopened."


def test_the_sections_language_goes_before_the_pages(story):
    assert story('<html lang="en_gb">').language == "en-GB"
    assert story('<html lang="en">', language="es").language == "es"


@pytest.mark.parametrize(
    ("path", "canonical"),
    [
        ("/a/amp", "/a"),
        ("/a?ref=rss", "/a"),
        ("/amp/a", "/a"),
        ("/n/42/old", "/n/42/new"),
        ("/?p=7", "/?p=7"),
    ],
)
def test_a_canonical_link_to_the_same_story_is_trusted(story, path, canonical):
    found = story(f'<link rel="canonical" href="{canonical}">', path=path)
    assert (found.canonical, found.notes) == (SITE + canonical, ())


@pytest.mark.parametrize(
    ("path", "canonical", "reason"),
    [
        ("/a", "/", "home page"),
        ("/a", "/en/index.html", "home page"),
        ("/world/quay-reopens", "/world/", "section"),
        ("/story/7", "/world", "section"),
        ("/a", "https://wire.test/a", "another host"),
        ("/view?sid=2", "/view", "names the story"),
        ("/view?n=2", "/view", "names the story"),
    ],
)
def test_a_canonical_link_that_many_stories_could_share_is_noted(story, path, canonical, reason):
    found = story(f'<link rel="canonical" href="{canonical}">', path=path)
    assert found.canonical is None
    assert reason in found.notes[0]


BRIEF = "<p>The harbour board met again and agreed to mend the northern quay.</p>" * 8
PAID_PART = {"isAccessibleForFree": False, "hasPart": {"cssSelector": ".paid"}}


@pytest.mark.parametrize(
    ("markup", "flags"),
    [
        (ld(isAccessibleForFree=False) + "<p>The board met.</p>", ("paywalled",)),
        (ld(isAccessibleForFree="False") + BRIEF + "<p>Subscribe to read on.</p>", ("paywalled",)),
        (ld(isAccessibleForFree=False, wordCount=2000) + BRIEF * 3, ("paywalled",)),
        (ld(**PAID_PART) + BRIEF + '<div class="paid"></div>', ("paywalled",)),
        ('<p>The board met.</p><div class="paywall">Subscribe to read on</div>', ("paywalled",)),
        (ld(isAccessibleForFree=False) + BRIEF, ()),
        (ld(**PAID_PART) + '<div class="paid"><p>The board met.</p></div>', ()),
        ("<p>The board met.</p>", ()),
    ],
)
def test_only_a_teaser_is_paywalled(read, markup, flags):
    assert read(markup, content="p").flags == flags


def test_the_headline_fills_gaps_only(story):
    listed = Headline(url=SITE, title="Listed", date=datetime(2027, 1, 1, tzinfo=UTC), image=f"{SITE}/l.jpg")
    bare = story("", headline=listed)
    assert (bare.title, bare.published, bare.image) == (listed.title, listed.date, listed.image)
    full = story(meta("og:image", "/own.jpg") + "<h1>Own</h1>", headline=listed)
    assert (full.title, full.image) == ("Own", f"{SITE}/own.jpg")


def test_fields_replace_automatic_values_and_required_ones_are_missed(story):
    fields = {"title": "h2", "authors": "b", "image": ".none", "berths": {"css": "i", "type": "number"}}
    fields["published"] = {"css": "time", "required": True}
    markup = (
        ld(datePublished="2027-01-01", image="/q.jpg") + "<h1>Auto</h1><h2>Set</h2><b>City Desk</b><i>12</i>"
    )
    found = story(markup, fields=fields)
    assert (found.title, found.authors, found.image) == ("Set", ("City Desk",), f"{SITE}/q.jpg")
    assert (found.fields, found.missing) == ({"berths": 12}, ("published",))
