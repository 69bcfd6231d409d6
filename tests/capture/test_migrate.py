from pathlib import Path

from airflow_provider_monitor.capture.migrate import migrate, regex_filters
from airflow_provider_monitor.capture.samples import SamplePages
from airflow_provider_monitor.config.loader import load_section, parse_section
from airflow_provider_monitor.extract.article.content_filter import filtered_lines
from airflow_provider_monitor.extract.gallery.gallery import find_slides
from airflow_provider_monitor.extract.listing.listing import Listing
from tests.capture.pages import URL, article, cards, page, paragraphs, path, prose, slider, title
from tests.newspaper import Newspaper, serve, write_configs

FILE = Path("site/news.yaml")


def migrated(kind, pattern, pages):
    section = parse_section(f"url: {URL}\nfilters:\n  {kind}:\n    - regex: '{pattern}'\n", FILE)
    result = migrate(section, SamplePages(pages, []) if kind == "title" else SamplePages([], pages))
    return parse_section(result.text, FILE), "\n".join(result.notes)


def test_the_demo_section_migrates_on_its_stored_pages_and_changes_no_document(room):
    paper = Newspaper(quiet=True)
    with serve(paper) as base:
        config = write_configs(room.configs, base) / "sport.yaml"
        room.run(config)
        requests, documents, before = len(paper.requests), room.documents(), config.read_text()
        done = room.command("migrate", config)
        assert (done.returncode, len(paper.requests)) == (0, requests)
    config.write_text(done.stdout)
    assert regex_filters(load_section(config)) == []
    assert [line for line in before.splitlines() if line not in done.stdout and "regex:" not in line] == []
    room.run(config, replay=True)
    assert room.documents() == documents


def test_without_a_store_pages_are_fetched_and_no_store_is_made(room, site):
    for number in range(3):
        site.add(path(number), article(number))
    url = site.add("/", cards(range(3)))
    config = room.section(f"url: {url}\nfilters:\n  content:\n    - regex: 'text\">(.*?)</div>'\n")
    assert "- css: .story-text\n" in room.command("migrate", config).stdout
    assert not room.home.exists()


def test_a_saved_page_is_enough(room, tmp_path):
    (file := tmp_path / "page.html").write_text(cards(range(3)))
    config = room.section(f"url: {URL}\nfilters:\n  title:\n    - regex: '<h3>(.*?)</h3>'\n")
    assert "- css: article.card a\n" in room.command("migrate", config, "--input", file).stdout


def test_a_title_that_is_not_the_links_text_gets_a_locator():
    def listing(numbers):
        return page(
            "".join(f'<p class="row"><a href="{path(n)}">{title(n)}</a><i>Plan {n}</i></p>' for n in numbers)
        )

    section, _ = migrated("title", 'href="(?P<url>[^"]+)">.*?<i>(?P<title>.*?)</i>', [listing(range(3))])
    assert regex_filters(section) == []
    assert [found.title for found in Listing(listing([7, 8]).page, section).headlines()] == [
        "Plan 7",
        "Plan 8",
    ]


def test_a_regex_that_picks_by_wording_is_kept():
    section, notes = migrated(
        "title", '<a href="[^"]+">[^<]*(?:ferry|market)[^<]*</a>', [page(cards(range(6)))]
    )
    assert section.filters.title[0].regex
    assert notes.startswith("Kept")


def test_what_stands_outside_the_markers_is_discarded():
    def marked(number):
        return page(
            f'<div class="post"><!--a-->{prose(number)}<!--z--><p class="plug">Join our club</p></div>'
        )

    section, _ = migrated("content", "<!--a-->(.*?)<!--z-->", [marked(1), marked(2)])
    assert regex_filters(section) == []
    assert filtered_lines(marked(3), section.filters.content) == paragraphs(3)


def test_a_regex_that_cuts_a_sentence_is_kept_and_the_difference_shown():
    section, notes = migrated("content", "<p>(Plan .*?Monday)", [page(article(1))])
    assert section.filters.content[0].regex
    assert "would gain" in notes


def test_a_gallery_regex_gives_the_same_slides():
    pattern = '<figure class="shot"><img src="(?P<image>[^"]+)"><figcaption>(?P<caption>.*?)</figcaption>'
    section, _ = migrated("gallery", pattern, [page(article(1, slider(1))), page(article(2))])
    assert regex_filters(section) == []
    assert len(find_slides([page(article(3, slider(3)))], section.filters.gallery)) == 3
