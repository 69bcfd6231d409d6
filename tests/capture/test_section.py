import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest

from airflow_provider_monitor.capture.section import capture
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.demo.stories import Feature
from airflow_provider_monitor.model.errors import BlockedError, FetchError, UsageError
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.pipeline.run_kinds.preview import article_in
from tests.capture.pages import URL, article, cards, page, paragraphs, path, slider
from tests.newspaper import DemoBlock, Newspaper, serve

QUICK = Fetch(delay=0, concurrency=4)


@pytest.fixture
def saved(tmp_path):
    def save(body, head=""):
        (file := tmp_path / "page.html").write_bytes(page(body, head=head).page.body)
        return file

    return save


def publish(site, count=4, between=lambda number: "", after=""):
    for number in range(count):
        site.add(path(number), article(number, between(number)))
    return site.add("/harbour/", f"<main>{cards(range(count))}{after}</main>")


@pytest.mark.parametrize("name", ["local", "business", "sport", "culture", "front"])
def test_a_draft_of_the_demo_delivers_every_story_today_and_later(room, name):
    paper = Newspaper(datetime(2027, 3, 9, 14, 2, tzinfo=UTC))
    with serve(paper) as base:
        drafted = capture(base + ("/" if name == "front" else f"/{name}/"), fetch=QUICK)
        config = room.section(drafted.text)
        # The draft is not edited. The site's defaults only keep the test short.
        paging = "pagination: {max_pages: 2}" if drafted.config.pagination else ""
        config.with_stem("_site").write_text(f"fetch: {{delay: 0, concurrency: 4}}\n{paging}")
        # Between the polls, more stories pass over the front page than it has room for.
        for kinds in (set(), {FindingKind.GAP} if name == "front" else set()):
            earlier = {document["id"] for document in room.documents()}
            assert room.run(config).kinds == kinds
            delivered = {(urlsplit(d["url"]).path, d["kind"]): d for d in room.documents()}
            for story in paper.listed(name, pages=2):
                document, gallery = delivered[story.path, "article"], delivered.get((story.path, "gallery"))
                assert (document["text"], document["extracted_by"]) == (story.text, "filter")
                assert (gallery["text"].split("\n") if gallery else []) == list(story.captions)
                if document["id"] not in earlier:
                    assert (document["pocket"] or {}).get("title") == story.group
            assert not any("sponsored" in address for address, _ in delivered)
            paper.advance(timedelta(minutes=35))
            paper.publish("local" if name == "front" else name, Feature.GALLERIES)


def test_a_gallery_that_no_sample_had_is_not_lost(site):
    drafted = capture(publish(site), fetch=QUICK)
    assert drafted.text.endswith("    - auto\n")
    story = article_in([page(article(9, slider(9)))], drafted.config)
    assert (story.extracted_by, len(story.slides)) == ("filter", 3)
    assert story.text.split("\n") == paragraphs(9)


def test_a_lone_picture_stays_in_the_text(site):
    config = capture(publish(site, between=lambda n: slider(n, slide="") * (n == 1)), fetch=QUICK).config
    figure = '<figure><img src="/a.jpg"><figcaption>The harbour office at dawn</figcaption></figure>'
    story = article_in([page(article(9, figure))], config)
    assert not story.slides
    assert "The harbour office at dawn" in story.text


def test_stories_that_promise_pictures_are_sampled_first(site):
    url = publish(site, 8, after='<article class="card"><h3><a href="/harbour/photos-of-the-storm-77">'
                  "In pictures: the night of the great storm</a></h3></article>")  # fmt: skip
    site.add("/harbour/photos-of-the-storm-77", article(77, slider(77)))
    assert sorted(sample.slides for sample in capture(url, fetch=QUICK, limit=2).report.samples) == [0, 3]


def test_the_number_of_requests_is_bounded(site):
    drafted = capture(publish(site, 8), fetch=QUICK, max_requests=3)
    assert len([each for each in site.paths() if each != "/robots.txt"]) == drafted.report.requests == 3
    assert drafted.config.filters.title
    assert "limit of 3 requests" in " ".join(drafted.report.notes)


def test_the_number_of_redirects_is_bounded(site):
    with_locator = site.add("/old", status=301, headers={"Location": publish(site)})
    assert capture(with_locator, fetch=QUICK, limit=0).report.headlines == 4
    with pytest.raises(FetchError, match="gave no listing: it redirects"):
        capture(with_locator, fetch=QUICK, max_redirects=0)


def test_a_feed_gets_a_content_filter_and_no_title_filter():
    with serve(Newspaper(quiet=True)) as base:
        drafted = capture(f"{base}/local/feed.xml", fetch=QUICK, limit=3)
    assert (drafted.report.segmenter, drafted.report.headlines) == ("feed", 16)
    assert (drafted.config.filters.title, drafted.config.filters.content[0].css) == ((), ".story-body")


def test_one_story_gives_no_filter_and_says_why(saved):
    drafted = capture(URL, saved=saved(cards([1])))
    assert drafted.config.filters.title == ()
    assert "a filter needs two" in drafted.text


def test_a_hint_becomes_the_filter(saved):
    file = saved(cards(range(3)) + cards(range(3, 6), "tile"))
    drafted = capture(URL, saved=file, items_selector=".tile")
    assert ([rule.css for rule in drafted.config.filters.title], drafted.report.coverage) == ([".tile"], 0.5)
    with pytest.raises(UsageError, match="not a CSS selector"):
        capture(URL, saved=file, items_selector="[[")


def test_the_command_explains_on_stderr_and_requests_nothing_for_a_saved_page(room, site, saved):
    file = saved(
        '<nav><a href="/about/">About</a></nav>' + cards(range(4)), "<title>Harbour | Courier</title>"
    )
    done = room.command("capture", site.add("/harbour/"), "--input", file, "--explain")
    report = json.loads(done.stderr)
    assert (done.returncode, report["headlines"], report["strategy"]) == (0, 4, "input")
    assert [link["reason"] for link in report["left_out"]] == ["in a menu"]
    assert done.stdout.startswith("name: Harbour\n")
    assert not site.requests
    assert not room.home.exists()


def test_a_gallery_that_a_script_builds_is_found_in_the_browser(site):
    script = f"<script>document.querySelector('.gallery-mount').innerHTML = `{slider(1)}`</script>"
    url = publish(site, between=lambda number: f'<div class="gallery-mount"></div>{script}' * (number == 1))
    drafted = capture(url, fetch=QUICK)
    assert drafted.config.fetch.strategy == "auto"
    assert sorted(sample.slides for sample in drafted.report.samples) == [0, 0, 0, 3]


def written_by_script(markup):
    return f"<div></div><script>document.body.insertAdjacentHTML('beforeend', `{markup}`)</script>"


def test_a_second_page_that_only_the_browser_shows_keeps_its_pagination(site):
    second = site.add("/harbour/page/2/", written_by_script(f"<main>{cards(range(4, 8))}</main>"))
    url = publish(site, after=f'<a class="next" href="{second}">Older stories</a>')
    drafted = capture(url, fetch=QUICK, limit=0)
    assert drafted.config.pagination.next
    assert drafted.config.fetch.strategy == "auto"
    assert "Needs the browser: later pages." in drafted.text


def test_a_list_that_scripts_add_to_a_full_page_pins_the_browser(site):
    more = site.add("/more", f"<section>{cards(range(8, 12))}</section>")
    add = "markup => document.querySelector('main').insertAdjacentHTML('beforeend', markup)"
    script = f"<script>fetch('{more}').then(answer => answer.text()).then({add})</script>"
    drafted = capture(site.add("/harbour/", f"<main>{cards(range(8))}</main>{script}"), fetch=QUICK, limit=0)
    assert (drafted.config.fetch.strategy, drafted.report.headlines) == ("browser", 12)


def test_a_listing_that_a_run_renders_by_itself_does_not_pin_the_browser(site):
    url = site.add("/harbour/", written_by_script(f"<main>{cards(range(6))}</main>"))
    drafted = capture(url, fetch=QUICK, limit=0)
    assert (drafted.report.strategy, drafted.report.headlines) == ("browser", 6)
    assert drafted.config.fetch.strategy == "auto"


def test_a_feed_is_read_as_a_feed_also_where_the_browser_is_pinned():
    with serve(Newspaper(quiet=True)) as base:
        drafted = capture(f"{base}/local/feed.xml", fetch=Fetch(delay=0, strategy="browser"), limit=0)
    assert (drafted.report.segmenter, drafted.report.headlines) == ("feed", 16)


def test_a_block_page_gives_no_draft():
    paper = Newspaper(quiet=True)
    paper.overrides["/local/"] = DemoBlock.BOT_CHALLENGE
    with serve(paper) as base, pytest.raises(BlockedError, match="gave no listing"):
        capture(f"{base}/local/", fetch=QUICK)


def test_an_ignored_story_is_reported_so_also_where_groups_need_the_browser(site):
    stories = f"<h2>Quay</h2>{cards(range(3))}<h2>Town</h2>{cards(range(3, 6))}"
    url = site.add("/harbour/", f'<main>{stories}</main><div class="rail">{cards([7, 8], "tile")}</div>')
    drafted = capture(url, fetch=QUICK, items_selector=".card", limit=0)
    assert "the groups by position" in drafted.text
    assert {link.reason for link in drafted.report.left_out} == {"in a box under `ignore`"}


@pytest.mark.parametrize(("event", "scrolls"), [("scroll", True), ("load", False)])
def test_scrolling_is_drafted_only_if_it_adds_stories(site, event, scrolls):
    add = f"document.querySelector('main').insertAdjacentHTML('beforeend', `{cards([7, 8])}`)"
    script = f"<script>addEventListener('{event}', () => {add}, {{once: true}})</script>"
    url = site.add("/harbour/", f'<main>{cards(range(6))}</main><div style="height: 3000px"></div>{script}')
    drafted = capture(url, fetch=QUICK, limit=0)
    assert bool(drafted.config.pagination and drafted.config.pagination.scroll) == scrolls
    assert ("Needs the browser: scrolling" in drafted.text) == scrolls
