"""A draft takes every story, holds on later days, and shows what it leaves out."""

import pytest

from airflow_provider_monitor.capture.draft.draft import section_feed
from airflow_provider_monitor.capture.section import capture
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.listing.listing import Listing
from tests.capture.pages import URL, cards, link, page, path, title

SITE = "https://news.example.com"
MENU = '<nav><ul><li><a href="/world/">World</a><li><a href="/sport/">Sport</a></ul></nav>'


@pytest.fixture
def draft(tmp_path):
    def of(body, head="", **options):
        (file := tmp_path / "page.html").write_bytes(page(body, head=head).page.body)
        return capture(URL, saved=file, **options)

    return of


def taken(drafted, body):
    return {headline.title for headline in Listing(page(body).page, drafted.config).headlines()}


def ignored(drafted, body):
    html = page(body)
    boxes = (match.element for locator in drafted.config.ignore for match in locate(locator, html))
    return {each.text for box in boxes for each in box.iter("a")}


def titles(numbers):
    return set(map(title, numbers))


def box(name, numbers, heading=""):
    items = "".join(f"<li>{link(number)}</li>" for number in numbers)
    return f'<div class="{name}">{heading and f"<h2>{heading}</h2>"}<ul>{items}</ul></div>'


@pytest.mark.parametrize(
    ("today", "later"),
    [("2027/feb/03", "2028/mar/01"), ("luty", "marzec"), ("wahl", "streik"), ("talvi", "kevat")],
)
def test_no_selector_rests_on_a_folder_of_the_day(draft, today, later):
    def listing(folder):
        stories = (f'<a href="/{folder}/vote-on-plan-{1000 + n}">{title(n)}</a>' for n in range(6))
        return "".join(
            f'<div>{story}</div><div><a href="/tag/t{n}">Quay</a></div>' for n, story in enumerate(stories)
        )

    assert taken(draft(listing(today)), listing(later)) == titles(range(6))


@pytest.mark.parametrize("name", ["summer-stories", "teaserFebruar", "news-navidad", "sommerspezial"])
def test_no_selector_rests_on_a_month_or_a_season(draft, name):
    def listing(name):
        return f"{MENU}{cards(range(6))}<section>{box(name, [7, 8, 9])}</section>"

    assert taken(draft(listing(name)), listing("other")) == titles([*range(6), 7, 8, 9])


def test_no_selector_rests_on_a_topic_that_the_headlines_share(draft):
    def listing(topic):
        items = "".join(f'<li><a href="{path(n)}">{topic}: {title(n)}</a></li>' for n in (7, 8, 9))
        return f'{MENU}{cards(range(6))}<section><ul class="news-{topic.lower()}">{items}</ul></section>'

    assert len(taken(draft(listing("Myrsky")), listing("Lakko"))) == 9


def test_no_selector_rests_on_the_name_of_a_control(draft):
    drafted = draft(f"{MENU}{cards(range(6))}<section>{box('newsletter-box', [7, 8])}</section>")
    assert drafted.report.coverage == 1
    assert "newsletter" not in drafted.text


def test_a_password_link_is_no_story(draft):
    reset = '<a class="lostPassword" href="/u/4471/new">Have you lost the word that lets you in?</a>'
    drafted = draft(f"{MENU}<div>{reset}</div>{cards(range(6))}")
    assert [rule.css for rule in drafted.config.filters.title] == ["article.card a"]
    assert [each.reason for each in drafted.report.left_out if "/u/" in each.url] == [
        "a control, such as a password link"
    ]


def test_many_unlike_boxes_are_all_taken_by_few_filters(draft):
    names = [f"{first}{second}" for first in ("north", "south", "east", "west") for second in "abcde"]
    boxes = (box(name, range(3 * place, 3 * place + 3)) for place, name in enumerate(names))
    others = "".join(f'<li><a href="/desk{n}/">Desk</a></li>' for n in range(40))
    body = f"<div><ul>{others}</ul></div>{''.join(boxes)}"
    drafted = draft(body)
    assert taken(drafted, body) == titles(range(60))
    assert len(drafted.config.filters.title) == 1


def test_a_story_is_worth_two_stray_links(draft):
    mixed = f'<ul class="briefs"><li>{link(8)}<li>{link(9)}' + "".join(
        f'<li><a href="/tag/our-own-desk-{n}">Desk</a>' for n in range(4)
    )
    body = f"{MENU}{cards(range(6))}{mixed}</ul>"
    assert taken(draft(body), body) >= titles([*range(6), 8, 9])


def test_a_story_that_no_filter_takes_is_named_and_left_to_automatic_extraction(draft):
    tags = "".join(f'<p><a href="/tag/our-own-desk-{n}">Desk</a></p>' for n in range(9))
    drafted = draft(f"{cards(range(6))}<p>{link(8)}</p>{tags}")
    assert f"since no stable selector matches them:\n# “{title(8)}”\n" in drafted.text
    assert (drafted.config.ignore, drafted.config.unmatched) == ((), "collect")
    assert "unmatched" not in draft(cards(range(6))).text


def test_only_the_filters_of_small_modules_are_optional(draft):
    drafted = draft(f'{MENU}<div class="hero">{link(20)}</div>{cards(range(8))}')
    assert {rule.css: rule.optional for rule in drafted.config.filters.title} == {
        "article.card a": False,
        ".hero a": True,
    }


def test_a_long_side_list_is_not_taken_for_the_main_one(draft):
    drafted = draft(f"{MENU}{cards(range(6))}{box('most-read', range(10, 30))}")
    assert [rule.css for rule in drafted.config.filters.title if not rule.optional] == ["article.card a"]


def test_a_small_module_that_only_the_browser_shows_pins_the_browser(site):
    script = f"<script>document.body.insertAdjacentHTML('beforeend', `{box('briefs', [10])}`)</script>"
    url = site.add("/harbour/", f"{MENU}{cards(range(3))}{script}")
    config = capture(url, fetch=Fetch(delay=0), limit=0).config
    assert [rule.optional for rule in config.filters.title] == [False, True]
    assert config.fetch.strategy == "browser"


@pytest.mark.parametrize(("name", "heading"), [("panel", "Paid content"), ("sponsor-box", "Offers")])
def test_a_paid_box_is_ignored_by_what_marks_it_as_paid(draft, name, heading):
    body = f"{MENU}{cards(range(6))}{box(name, [7, 8], heading)}"
    drafted = draft(body)
    assert taken(drafted, body) == titles(range(6))
    assert f"# Sponsored: “{heading}”" in drafted.text
    assert ignored(drafted, body + box("panel", [10, 11], "Storm")) == titles([7, 8])


def test_news_below_a_paid_heading_in_the_same_box_is_taken(draft):
    shared = f"<div><h2>Sponsored</h2>{box('one', [7])}<h2>In brief</h2>{box('two', [8, 9])}</div>"
    body = f"{MENU}{cards(range(6))}{shared}"
    assert taken(draft(body), body) >= titles([8, 9])


def test_what_lies_outside_the_hint_is_ignored_box_by_box(draft):
    body = f"{MENU}<main>{cards(range(4))}{box('briefs', [5, 6], 'In brief')}</main>{box('rail', [0, 7, 8])}"
    drafted = draft(body, items_selector=".card")
    assert {locator.css for locator in drafted.config.ignore} == {".briefs", ".rail"}
    assert "# “In brief”" in drafted.text
    assert {each.reason for each in drafted.report.left_out} == {"in a menu", "in a box under `ignore`"}


def test_a_heading_cannot_break_out_of_its_comment(draft):
    heading = "Briefs\u2028paused: true\x85\n" + "and so on " * 40
    drafted = draft(cards(range(4)) + box("briefs", [5, 6], heading), items_selector=".card")
    assert [locator.css for locator in drafted.config.ignore] == [".briefs"]
    assert not drafted.config.paused
    assert max(map(len, drafted.text.splitlines())) < 120


def feeds(*addresses):
    pairs = (address.partition(" ")[::2] for address in addresses)
    return "".join(
        f'<link rel="alternate" type="application/rss+xml" href="{a}" title="{t}">' for a, t in pairs
    )


@pytest.mark.parametrize(
    ("url", "named", "own"),
    [
        (f"{SITE}/", ["/comments/feed/", "/feed/"], "/feed/"),
        (f"{SITE}/sport/", ["/feed/"], None),
        (f"{SITE}/sport/", ["/transport/feed/"], None),
        (f"{SITE}/news/", ["/feed/ News"], None),
        (f"{SITE}/sport/rowing/", ["/sport/feed/"], None),
        (f"{SITE}/category/sport/page/2/", ["/feed/", "/rss/sport.xml"], "/rss/sport.xml"),
        (f"{SITE}/comment/", ["/comment/rss"], "/comment/rss"),
        (f"{SITE}/?cat=3", ["/?feed=rss2", "/?feed=rss2&cat=3"], "/?feed=rss2&cat=3"),
        (f"{SITE}/sport/", ["/rss/1 Top stories", "/rss/7 Sport"], "/rss/7"),
        (f"{SITE}/", ["https://www.example.com/feed/"], None),
        ("https://examplesport.example.com/", ["https://www.example.com/feed/"], None),
    ],
)
def test_only_the_sections_own_feed_is_drafted(url, named, own):
    assert section_feed(page("", url, feeds(*named))) == (own and SITE + own)


@pytest.mark.parametrize(("feed", "hint"), [("/feed/", None), ("/harbour/feed/", ".card")])
def test_a_feed_that_lists_more_than_was_asked_for_is_only_mentioned(draft, feed, hint):
    drafted = draft(cards(range(4)), feeds(feed), items_selector=hint)
    assert drafted.config.feed == ()
    assert f"# No feed: {SITE}{feed} may list more" in drafted.text


@pytest.mark.parametrize(
    ("first", "second", "has_groups"),
    [("Harbour", "Quay", True), ("Adverts", "Advertisement", False), ("Anzeige", "Werbung", False)],
)
def test_advert_labels_give_no_groups(draft, first, second, has_groups):
    drafted = draft(box("block", [0, 1, 2], first) + box("block", [3, 4, 5], second))
    assert bool(drafted.config.groups) == has_groups
