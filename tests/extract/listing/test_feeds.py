import gzip
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.feeds import advertised_feeds, read_feed
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, Page
from tests.rendering import Site

HOST = "https://news.example.com"
NEW_YEAR = datetime(2027, 1, 1, 9, tzinfo=UTC)


def page(body):
    body = body.encode() if isinstance(body, str) else body
    return Page(
        f"{HOST}/s.xml.gz", body, datetime(2027, 1, 2, tzinfo=UTC), headers={"content-type": "text/html"}
    )


def read(body, **config):
    return read_feed(page(body), SectionConfig(url=HOST, timezone="Europe/Madrid", **config))


def paths(body):
    return [headline.url.removeprefix(HOST) for headline in read(body).headlines]


def rss(*items):
    return f"<rss version='2.0'><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def json_feed(*items, version="1.1", **more):
    return json.dumps({"items": items, **more, "version": f"https://jsonfeed.org/version/{version}"})


def sitemap(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f"<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</urlset>"


def modified(feed):
    return {headline.url: headline.modified for headline in feed.headlines if headline.modified}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<!DOCTYPE html><html><pre><rss></rss>",
        "<?xml version='1.0'?><html/>",
        "<!-- <rss> --><p>",
        "{}",
        "<feed-list>",
        "<Feed><Story href='/a'/></Feed>",
    ],
)
def test_other_pages_are_no_feeds(body):
    assert read(body) is None


def test_an_rss_item_is_a_headline():
    item = """<title>Tugs &amp; cranes</title><link> /a </link>
        <pubDate>Fri, 01 Jan 2027 09:00:00 GMT</pubDate>
        <description><![CDATA[<p>The <b>quay</b> reopens.</p><img src="/quay.jpg">]]></description>
        <enclosure url="/talk.mp3" type="audio/mpeg"/>"""
    assert read(rss(item)).headlines == [
        Headline(
            url=f"{HOST}/a",
            title="Tugs & cranes",
            subtitle="The quay reopens.",
            date=NEW_YEAR,
            image=f"{HOST}/quay.jpg",
        )
    ]


def test_atom_keeps_a_change_apart_from_publication_and_names_its_next_page():
    feed = read("""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://news.example.com/world/">
        <link rel="next" href="?page=2"/>
        <entry><title>1 &lt; 2</title><link rel="edit" href="/edit"/><link href="a"/><id>urn:a</id>
            <published>2027-01-01T10:00:00</published></entry>
        <entry><id>urn:b</id><title type="html">&lt;i&gt;B&lt;/i&gt;</title><link href="b"/>
            <updated>2027-01-01T09:00:00Z</updated></entry></feed>""")
    assert feed.headlines == [
        Headline(url=f"{HOST}/world/a", title="1 < 2", date=NEW_YEAR, feed_id="urn:a"),
        Headline(url=f"{HOST}/world/b", title="B", modified=NEW_YEAR, feed_id="urn:b"),
    ]
    assert feed.next == f"{HOST}/world/?page=2"


def test_rdf_is_read():
    feed = read("""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><channel/>
        <item><title>A</title><link>/a</link><dc:date>2027-01-01T09:00:00Z</dc:date></item></rdf:RDF>""")
    assert feed.headlines == [Headline(url=f"{HOST}/a", title="A", date=NEW_YEAR, modified=NEW_YEAR)]


def test_undated_items_stay_undated_and_a_reused_guid_hides_nothing():
    guid = "<guid isPermaLink='false'>x</guid>"
    feed = read(rss(f"{guid}<link>/a</link>", f"{guid}<link>/b</link>"))
    assert feed.headlines == [Headline(url=f"{HOST}/a"), Headline(url=f"{HOST}/b")]


def test_a_guid_is_the_link_only_if_it_is_an_address_and_there_is_no_other():
    items = f"<guid>{HOST}/a</guid>", "<guid>17</guid>", f"<guid>{HOST}/?p=2</guid><link>/b</link>"
    assert paths(rss(*items, "<guid>18</guid><enclosure url='/talk.mp3'/>")) == ["/a", "/b"]


@pytest.mark.parametrize("layers", [0, 1, 2])
def test_gzip_is_told_by_the_bytes(layers):
    body = sitemap(f"<![CDATA[{HOST}/a]]>").encode()
    for _ in range(layers):
        body = gzip.compress(body)
    assert paths(body) == ["/a"]


def test_gzip_is_unpacked_only_up_to_the_cap():
    with pytest.raises(ExtractionError, match="more than 50 MB"):
        read(gzip.compress(b" " * (MAX_LISTING_BYTES + 1), 1))


@pytest.mark.parametrize("namespaces", ["", "xmlns:news='urn:news' xmlns:image='urn:image'"])
def test_a_news_sitemap_dates_its_stories_and_lastmod_does_not(namespaces):
    feed = read(f"""<urlset {namespaces}>
        <url><image:image><image:loc>/a.jpg</image:loc></image:image><loc>/a</loc><news:news>
            <news:title>Quay</news:title><news:publication_date>2027-01-01T09:00Z</news:publication_date>
        </news:news></url>
        <url><loc>/b</loc><lastmod>2027-01-01T09:00:00Z</lastmod></url></urlset>""")
    assert feed.headlines == [
        Headline(url=f"{HOST}/a", title="Quay", date=NEW_YEAR, image=f"{HOST}/a.jpg"),
        Headline(url=f"{HOST}/b", modified=NEW_YEAR),
    ]


def test_an_index_gives_sitemaps_and_no_headlines():
    feed = read("""<sitemapindex><sitemap><loc>/1.xml</loc><lastmod>2027-01-01T09:00:00Z</lastmod></sitemap>
        <sitemap><loc>/2.xml</loc></sitemap></sitemapindex>""")
    assert (feed.sitemaps, feed.headlines) == ([(f"{HOST}/1.xml", NEW_YEAR), (f"{HOST}/2.xml", None)], [])


def test_a_sitemap_with_a_prefix_is_read():
    assert paths("<s:urlset xmlns:s='urn:s'><s:url><s:loc>/a</s:loc></s:url></s:urlset>") == ["/a"]


@pytest.mark.parametrize(
    ("prolog", "encoding"),
    [
        ("", "utf-8-sig"),
        ("", "utf-16"),
        ("\n\n <?xml version='1.0'?><?xml-stylesheet href='a.xsl'?><!-- <html> -->", "utf-8"),
        ("<?xml version='1.0' encoding='windows-1251'?>", "cp1251"),
        ("<br />\n<b>Notice</b>: undefined index<br /><?xml version='1.0'?>", "utf-8"),
    ],
)
def test_what_stands_around_the_feed_does_not_matter(prolog, encoding):
    body = f"{prolog}{rss('<title>Порт</title><link>/a</link>')}<script>count()</script>"
    assert read(body.encode(encoding)).headlines[0].title == "Порт"


def test_sloppy_xml_keeps_its_urls_and_words():
    assert paths(sitemap("/a?x=1&copy=2&amp;y=3", "/b\x0b")) == ["/a?x=1&copy=2&y=3", "/b"]
    feed = read(
        rss(
            "<title>Caf&eacute; & bar</title><link>/a?x=1&copy=2</link><description><br></description>",
            "<link>/b</link>",
        )
    )
    assert [(each.url, each.title) for each in feed.headlines] == [
        (f"{HOST}/a?x=1&copy=2", "Café & bar"),
        (f"{HOST}/b", None),
    ]


@pytest.mark.parametrize(
    "body",
    [
        rss("<link>/a</link>", "<link>/b</link>")[:-20],
        sitemap("/a", "/b")[:-9],
        gzip.compress(sitemap("/a", "/b").encode(), mtime=0)[:-12],
        rss("<link>/a</link>", "<title><![CDATA[B</title><link>/b</link>", "<link>/c</link>"),
        rss("<link>/a</link><title><![CDATA[A</title>", "<title><![CDATA[B]]></title><link>/b</link>"),
        sitemap("/a", "<![CDATA[/b", "/c"),
        sitemap("/a", "<!-- /b", "/c"),
        rss("<title>No link</title>"),
    ],
)
def test_a_feed_that_cannot_be_read_whole_is_an_error(body):
    with pytest.raises(ExtractionError):
        read(body)


@pytest.mark.parametrize("body", ["<urlset/>", sitemap(), rss()])
def test_an_empty_feed_is_no_error(body):
    assert paths(body) == []


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    (file := tmp_path / "secret").write_text("secret")
    with Site() as site:
        doctype = f"""<!DOCTYPE x SYSTEM "{site.add("/dtd")}" [<!ENTITY a "secret"><!ENTITY b "&a;&a;">
            <!ENTITY c SYSTEM "{file.as_uri()}">]>"""
        feeds = [read(doctype + body) for body in (rss("<link>/&b;&c;</link>"), sitemap("/&b;&c;"))]
    assert [len(feed.headlines) for feed in feeds] == [1, 1]
    assert "secret" not in repr(feeds)
    assert site.connections == 0


def test_the_largest_sitemap_is_read_whole():
    assert len(paths(sitemap(*(f"/{number}" for number in range(50_000))))) == 50_000


def test_advertised_feeds_are_found_once_each():
    head = """<link rel=alternate type=application/rss+xml href=/rss><link rel=alternate hreflang=es href=/es>
        <link rel=ALTERNATE type='application/atom+xml; charset=utf-8' href=/atom>
        <link rel=alternate type=application/rss+xml href=/rss>"""
    assert advertised_feeds(Html(page(head))) == [f"{HOST}/rss", f"{HOST}/atom"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sitemap_may_be_plain_text(encoding):
    body = f"{HOST}/a?x=1&copy=2\r\n\r\n {HOST}/año \n".encode(encoding)
    assert paths(body) == paths(gzip.compress(body)) == ["/a?x=1&copy=2", "/a%C3%B1o"]


def test_a_sitemap_whose_entries_are_misnamed_is_not_taken_for_an_empty_one():
    assert read("<sitemapindex><url><loc>/1.xml</loc></url></sitemapindex>").sitemaps == [
        (f"{HOST}/1.xml", None)
    ]
    with pytest.raises(ExtractionError, match="not in `url` or `sitemap` elements"):
        read("<urlset><page><loc>/a</loc></page></urlset>")


@pytest.mark.parametrize(
    "lastmod", ["1970-01-01T01:00:00+01:00", "1969-12-31", "0001-01-01", "1970", "2026-13", "May 2026"]
)
def test_a_lastmod_that_names_no_real_day_rules_no_sitemap_out(lastmod):
    entry = f"<sitemap><loc>/1.xml</loc><lastmod>{lastmod}</lastmod></sitemap>"
    assert read(f"<sitemapindex>{entry}</sitemapindex>").sitemaps == [(f"{HOST}/1.xml", None)]


def test_an_entry_leads_to_its_own_page_and_not_to_a_translation_or_a_file():
    links = '<link type="application/pdf" href="/a.pdf"/><link href="/a"/><link hreflang="es" href="/es/a"/>'
    assert paths(f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{links}</entry></feed>') == ["/a"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_text_sitemap_may_have_any_line_ends(line_end):
    assert paths(f"{HOST}/a{line_end}{HOST}/b{line_end}") == ["/a", "/b"]


@pytest.mark.parametrize(
    "item",
    [
        f"<link>{HOST}/</link><guid>{HOST}/b</guid>",
        "<guid>/b</guid>",
        f"<enclosure type='text/html' url='{HOST}/b'/>",
    ],
)
def test_an_entry_without_a_link_of_its_own_is_found_by_its_other_address(item):
    feed = rss(f"<link>{HOST}/a</link>", item).replace("<channel>", f"<channel><link>{HOST}/</link>")
    assert paths(feed) == ["/a", "/b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("version", ["1", "1.1"])
def test_a_json_feed_is_read(version, encoding):
    first = {
        "id": 1,
        "url": "/a",
        "external_url": "/other",
        "title": "1 < 2",
        "summary": "Año",
        "image": "a.jpg",
    }
    times = {"date_published": "2027-01-01T09:00:00Z", "date_modified": "2027-01-01T10:00:00+01:00"}
    others = {"id": "2", "url": None, "external_url": "/b"}, {"id": f"{HOST}/c"}, {"id": "4", "title": "Note"}
    body = json_feed(first | times, *others, None, version=version, next_url="?page=2").replace("/", "\\/")
    feed = read(body.encode(encoding))
    assert feed.headlines == [
        Headline(url=f"{HOST}/a", title="1 < 2", subtitle="Año", image=f"{HOST}/a.jpg", feed_id="1").replace(
            date=NEW_YEAR, modified=NEW_YEAR
        ),
        Headline(url=f"{HOST}/b", feed_id="2"),
        Headline(url=f"{HOST}/c", feed_id=f"{HOST}/c"),
    ]
    assert feed.next == f"{HOST}/s.xml.gz?page=2"
    assert feed.unlinked == ["Note", "an untitled entry"]


@pytest.mark.parametrize("rest", ['"items": [{"url": "/a"}, {"ur', '"items": {}}', '"items": [{"id": "1"}]}'])
def test_a_json_feed_that_cannot_be_read_whole_is_an_error(rest):
    with pytest.raises(ExtractionError):
        read(f'{{"version": "https://jsonfeed.org/version/1", {rest}')


def test_json_is_left_to_the_filters_that_read_it():
    assert (
        read('{"version": "2", "items": [{"url": "/a", "about": "https://jsonfeed.org/version/1"}]}') is None
    )
    body = json_feed({"url": "/a"})
    assert read(body, filters={"title": [{"json": "items[*]"}]}) is None
    assert read(body, filters={"title": [{"json": "props.stories[*]"}]}).headlines


def test_a_json_feed_is_advertised_and_an_api_is_not():
    head = """<link rel=alternate type=application/feed+json href=/new>
        <link rel=alternate type=application/json title='JSON Feed' href=/old>
        <link rel=alternate type=application/json href=/api/pages/7>"""
    assert advertised_feeds(Html(page(head))) == [f"{HOST}/new", f"{HOST}/old"]


def test_bases_nest_and_end_with_their_element():
    feed = read("""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="world/"><link rel="next" href="2"/>
        <entry xml:base="asia/"><link href="a"/><summary type="html">&lt;img src="a.jpg"></summary></entry>
        <entry xml:base="asia/"><link xml:base="../europe/" href="b"/></entry>
        <entry><link href="c"/></entry><entry><id>17</id></entry></feed>""")
    assert [each.url for each in feed.headlines] == [f"{HOST}/world/{p}" for p in ("asia/a", "europe/b", "c")]
    assert (feed.headlines[0].image, feed.next) == (f"{HOST}/world/asia/a.jpg", f"{HOST}/world/2")
    assert feed.unlinked == ["17"]


def test_rss_has_bases_too():
    body = rss("<link>a</link>", "<link xml:base='/sport/'>b</link>")
    assert paths(body.replace("<channel>", "<channel xml:base='/world/'>")) == ["/world/a", "/sport/b"]


@pytest.mark.parametrize(
    ("lastmod", "day"),
    [
        ("2026", "2026-12-31"),
        (" 2024-02 ", "2024-02-29"),
        ("2026-6Z", "2026-06-30"),
        ("2026-06-05", "2026-06-05"),
    ],
)
def test_a_lastmod_without_a_time_means_the_end_of_its_period(lastmod, day):
    entry = f"<loc>/a</loc><lastmod>{lastmod}</lastmod>"
    end = datetime.fromisoformat(f"{day}T23:59:59.999999").replace(tzinfo=ZoneInfo("Europe/Madrid"))
    assert modified(read(f"<urlset><url>{entry}</url></urlset>")) == {f"{HOST}/a": end}
    assert read(f"<sitemapindex><sitemap>{entry}</sitemap></sitemapindex>").sitemaps == [(f"{HOST}/a", end)]


@pytest.mark.parametrize("clock", ["24:00", "24:00:00", "24:00:00.000"])
def test_the_hour_24_is_the_next_midnight(clock):
    feed = read(f"<urlset><url><loc>/a</loc><lastmod>2026-12-31T{clock}-09:00</lastmod></url></urlset>")
    assert modified(feed) == {f"{HOST}/a": NEW_YEAR}


@pytest.mark.parametrize(
    ("declared", "configured", "written"),
    [
        ("fr-FR", None, "ven., 01 janv. 2027 10:00:00 +0100"),
        ("de", "en", "1. Januar 2027, 10:00"),
        ("en-US", "es", "1 de enero de 2027 10:00"),
        ("fa", None, "Fri, 01 Jan 2027 09:00:00 GMT"),
        ("no such thing", "pl", "1 stycznia 2027 10:00"),
    ],
)
def test_dates_are_read_in_the_feeds_language_or_the_sections(declared, configured, written):
    item = f"<link>/a</link><pubDate>{written}</pubDate>"
    bodies = (
        rss(item).replace("<channel>", f"<channel><language>{declared}</language>"),
        f"<feed xml:lang='{declared}'><entry>{item.replace('pubDate', 'published')}</entry></feed>",
        json_feed({"url": "/a", "date_published": written}, language=declared),
    )
    assert [read(body, language=configured).headlines[0].date for body in bodies] == [NEW_YEAR] * 3


def test_tags_may_be_in_upper_case():
    item = "<ITEM><TITLE>Quay</TITLE><LINK>/a</LINK><PUBDATE>2027-01-01T09:00Z</PUBDATE></ITEM>"
    feed = read(f"<RSS VERSION='2.0'><CHANNEL>{item}</CHANNEL></RSS>")
    assert feed.headlines == [Headline(url=f"{HOST}/a", title="Quay", date=NEW_YEAR)]
    assert paths("<URLSET><URL><LOC>/a</LOC></URL><Url><Loc>/b</Loc></Url></URLSET>") == ["/a", "/b"]


@pytest.mark.parametrize("between", ["", "\n\ufeff<?xml version='1.0'?>\n<!-- part 2 -->"])
def test_documents_in_a_row_are_all_read(between):
    index = "<sitemapindex><sitemap><loc>/1.xml</loc></sitemap></sitemapindex>"
    body = between.join(["<urlset/>", sitemap("/a"), sitemap("/b", "/c"), index])
    assert (paths(body), read(body).sitemaps) == (["/a", "/b", "/c"], [(f"{HOST}/1.xml", None)])
    assert paths(rss("<link>/a</link>") + between + rss("<link>/b</link>")) == ["/a", "/b"]


@pytest.mark.parametrize(
    "rest", [sitemap("/b")[:-9], "<?xml ", "<url><loc>/b</loc></url>", rss("<link>/b</link>")]
)
def test_entries_after_the_last_whole_document_are_an_error(rest):
    with pytest.raises(ExtractionError, match="cut off"):
        read(sitemap("/a") + rest)


def test_each_address_of_a_sitemap_entry_is_taken_but_not_its_picture():
    feed = read("""<urlset><url><image:loc>/a.jpg</image:loc><loc/><loc>/a</loc><lastmod>2020</lastmod>
        <loc>/b</loc></url></urlset>""")
    assert (feed.headlines, modified(feed)) == ([Headline(url=f"{HOST}/a"), Headline(url=f"{HOST}/b")], {})


def test_entries_that_link_to_one_page_are_collected_at_their_own_addresses():
    items = [f"<title>{name}</title><link>/news</link><guid>{HOST}/{name}</guid>" for name in "ab"]
    assert paths(rss(*items)) == ["/a", "/b"]
    assert paths(json_feed(*({"url": "/news", "id": f"/{name}", "title": name} for name in "ab"))) == [
        "/a",
        "/b",
    ]
    # Beside other links, the shared one may be a story itself.
    assert paths(rss(*items, "<link>/c</link>")) == ["/news", "/a", "/b", "/c"]


@pytest.mark.parametrize(
    "item", ["<link>/log#{}</link>", "<title>{}</title><link>/log</link><guid>/same</guid>"]
)
def test_entries_of_one_page_keep_a_link_each_as_the_feed_moves_on(item):
    before, after = (paths(rss(*map(item.format, names))) for names in ("ba", "cb"))
    assert before[0] == after[0] == "/log"
    assert before[1] == after[2]
    assert len({*before, *after}) == 4


def test_a_repeated_entry_is_one_story():
    assert paths(rss(*["<title>A</title><link>/a#rss</link><guid>/?p=1</guid>"] * 2)) == ["/a"]
