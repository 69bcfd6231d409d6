from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.fields.fields import read_fields, safe_html
from airflow_provider_monitor.model.page import Page

SITE = "https://news.example.com"


def read(markup, fields, **config):
    html = Html(Page(f"{SITE}/shop/a", markup.encode(), datetime(2027, 1, 2, 9, tzinfo=UTC)))
    return read_fields(html, SectionConfig(url=SITE, fields=fields, **config))


def value(content, kind, **config):
    return read(f"<div>{content}</div>", {"it": {"css": "div", "type": kind}}, **config).values["it"]


@pytest.mark.parametrize(
    ("kind", "content", "expected"),
    [
        ("text", "Tide <b>tab<i>les</i></b> &amp; charts<script>x()</script>", "Tide tables & charts"),
        ("geopoint", "43.36, <b>-8.41</b>", "43.36, -8.41"),
        ("number", "7", 7),
        ("number", "9.59", 9.59),
        ("price", "0", 0),
        ("image", '<img src="cover.jpg">', f"{SITE}/shop/cover.jpg"),
        ("raw html", '<b onclick="x()">Tides</b>', '<div><b onclick="x()">Tides</b></div>'),
        ("safe html", '<b onclick="x()">Tides</b>', "<strong>Tides</strong>"),
        ("url", '<a href="../charts?x=1#top">Charts</a>', f"{SITE}/charts?x=1"),
        ("url", "https://charts.example.org/north", "https://charts.example.org/north"),
        ("date", "3 May 2026", "2026-05-03T00:00:00+00:00"),
    ],
)
def test_each_type_gives_a_json_value(kind, content, expected):
    found = value(content, kind)
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("1.234,50 €", "es", 1234.5),
        ("$1,234.50", "en", 1234.5),
        ("$1,234.50", "es", 1234.5),
        ("1.234", "de", 1234),
        ("1.234", "en", 1.234),
        ("1,234", "es-MX", 1234),
        ("1,234", "es-ZZ", 1.234),
        ("0,125", "en", 0.125),
        ("234,23", None, 234.23),
        ("1.234.567", None, 1234567),
        ("1\u202f234,5 kr", "sv", 1234.5),
        ("CHF 1’234.50", "de-CH", 1234.5),
        ("₹12,34,567", "hi", 1234567),
        ("Rs.499", "en-IN", 499),
        ("12,- €", "de", 12),
        ("$.99", "en", 0.99),
        ("١٢٫٥", "ar", 12.5),
        ("−3,5 %", "fr", -3.5),
        ("-$5", "en", -5),
        ("Fare - 5", "en", 5),
        ("+45.3", "en", 45.3),
        ("85 m²", "en", 85),
    ],
)
def test_numbers_are_read_by_the_sections_language(text, language, expected):
    assert value(text, "price", language=language) == value(text, "number", language=language) == expected


def test_the_pages_language_stands_in_for_the_sections():
    page, fields = '<html lang="de"><p>1.234</p>', {"it": {"css": "p", "type": "number"}}
    assert read(page, fields).values == {"it": 1234}
    assert read(page, fields, language="en").values == {"it": 1.234}


@pytest.mark.parametrize(
    ("kind", "content", "reason"),
    [
        ("number", "n/a", "`n/a` is not a number"),
        ("number", "1.2.3", "`1.2.3` is not a number"),
        ("number", "34 48", "`34 48` holds several numbers"),
        ("price", "$5-10", "`$5-10` holds several numbers"),
        ("price", "1,234", "`1,234` may be thousands or a fraction; set the section's `language`"),
        ("date", "when the tide turns", "`when the tide turns` is not a date"),
        ("url", '<a href="javascript:go()">Go</a>', "`Go` is not a web address"),
        ("url", "ask at the desk", "`ask at the desk` is not a web address"),
        ("image", "none", "`none` is not a picture"),
        ("text", " ", "what matched holds no `text` value"),
    ],
)
def test_a_value_that_does_not_fit_is_missing_with_the_reason(kind, content, reason):
    found = read(f"<div>{content}</div>", {"it": {"css": "div", "type": kind}})
    assert (found.values, found.notes) == ({"it": None}, [f"field `it`: {reason}"])


def test_a_field_that_matches_nothing_names_its_locator():
    assert read("<p>Tides</p>", {"price": ".price"}).notes == ["field `price`: nothing matched `css: .price`"]


def test_the_first_match_that_fits_gives_the_value():
    assert read("<p>Sold out</p><p>12</p><p>13</p>", {"it": {"css": "p", "type": "number"}}).values == {
        "it": 12
    }


def test_built_in_fields_have_their_own_types():
    markup = """<meta property="og:image" content="/quay.jpg"><h1>Tides</h1>
        <time datetime="2027-01-01T10:15">Friday</time><b>Harbour Desk</b><b>City Desk</b><b>City Desk</b>"""
    fields = {"title": "h1", "published": "time", "authors": "b", "image": "meta"}
    assert read(markup, fields, timezone="Europe/Madrid").values == {
        "title": "Tides",
        "published": datetime(2027, 1, 1, 9, 15, tzinfo=UTC),
        "authors": ["Harbour Desk", "City Desk"],
        "image": f"{SITE}/quay.jpg",
    }


def test_a_number_in_json_does_not_depend_on_the_language():
    fields = {"it": {"json": "offer.price", "type": "price"}}
    assert read('<script>x = {"offer": {"price": 1.234}}</script>', fields, language="de").values == {
        "it": 1.234
    }


def test_a_section_without_fields_does_not_parse_the_page():
    html = Html(Page(SITE, b"<p>Tides</p>", datetime(2027, 1, 2, tzinfo=UTC)))
    assert read_fields(html, SectionConfig(url=SITE)).values == {}
    assert "root" not in vars(html)


@pytest.mark.parametrize(
    "tag",
    """p big em small strong sub sup ins del code kbd samp tt var pre listing abbr acronym address bdo
    blockquote q cite dfn ul ol li dl dd dt""".split(),  # noqa: SIM905
)
def test_safe_html_keeps_the_listed_elements_without_attributes(tag):
    assert safe_html(f'<{tag} class="x" onclick="x()">tide</{tag}>') == f"<{tag}>tide</{tag}>"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div><code>tide</code></div>", "<code>tide</code>"),
        ("<script><code>tide</code></script>", ""),
        (
            "<h1>a</h1><h6>b</h6><b>c</b><i>d</i>",
            "<strong>a</strong><strong>b</strong><strong>c</strong><em>d</em>",
        ),
        (
            'high<br><img src="x" onerror="x()">tide<input value="v"><style>p {}</style><!-- c -->',
            "high<br>tide",
        ),
        ('<a href="javascript:x()">tide</a>', "tide"),
        ("<p>&lt;script&gt; &amp; <em>open", "<p>&lt;script&gt; &amp; <em>open</em></p>"),
        ("<div>high</div><div>tide</div>", "high\ntide"),
        ("<table><tbody><tr><th>a</th><td>b</td></tr></tbody></table>",) * 2,
        ("<plaintext>tide", "<plaintext>tide</plaintext>"),
    ],
)
def test_safe_html_replaces_unwraps_and_drops_the_rest(markup, expected):
    assert safe_html(markup) == expected
