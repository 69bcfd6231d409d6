import gzip
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.feeds import advertised_feeds, read_feed
from airflow_provider_monitor.extract.html import Html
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


def read(body):
    return read_feed(page(body), SectionConfig(url=HOST, timezone="Europe/Madrid"))


def paths(body):
    return [headline.url.removeprefix(HOST) for headline in read(body).headlines]


def rss(*items):
    return f"<rss version='2.0'><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def sitemap(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f"<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</urlset>"


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<!DOCTYPE html><html><pre><rss></rss>",
        "<?xml version='1.0'?><html/>",
        "<!-- <rss> --><p>",
        "{}",
        "<feed-list>",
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
        Headline(url=f"{HOST}/world/a", title="1 < 2", date=NEW_YEAR),
        Headline(url=f"{HOST}/world/b", title="B"),
    ]
    assert (feed.modified, feed.next) == ({f"{HOST}/world/b": NEW_YEAR}, f"{HOST}/world/?page=2")


def test_rdf_is_read():
    feed = read("""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><channel/>
        <item><title>A</title><link>/a</link><dc:date>2027-01-01T09:00:00Z</dc:date></item></rdf:RDF>""")
    assert feed.headlines == [Headline(url=f"{HOST}/a", title="A", date=NEW_YEAR)]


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
        Headline(url=f"{HOST}/b"),
    ]
    assert feed.modified == {f"{HOST}/b": NEW_YEAR}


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
    with pytest.raises(ExtractionError, match="not in `sitemap` elements"):
        read("<sitemapindex><url><loc>/1.xml</loc></url></sitemapindex>")


@pytest.mark.parametrize("lastmod", ["1970-01-01T01:00:00+01:00", "1969-12-31", "0001-01-01", "2026-12"])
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
