"""An article's later pages and slides, and when `auto` uses the browser."""

import json

import pytest

from tests.small_paper import article

AUTO = "fetch: {strategy: auto}\n"


def built_by_script(markup, into="app"):
    escaped = json.dumps(markup).replace("<", "\\u003c")
    return f'<div id="{into}"></div><script>{into}.innerHTML = {escaped}</script>'


def test_an_article_over_two_pages_is_partial_until_its_second_page_comes(room, news, site):
    news.write("/a", body="<p>One.</p>", after='<a rel="next" href="/a?p=2">Next</a>')
    site.add("/a?p=2", status=400)
    news.list(["/a"])
    section = news.section()
    room.run(section)
    site.add("/a?p=2", article("Harbour report a", "<p>Two.</p>", after='<a rel="next" href="/a">Next</a>'))

    room.run(section)

    assert [(d["text"], d["flags"]) for d in room.documents()] == [("One.", ["partial"]), ("One.\nTwo.", [])]
    assert room.run(section).is_quiet


def test_a_gallery_with_one_url_a_slide_is_one_gallery(room, news):
    for number, path in enumerate(["/a", "/a/2", "/a/3"], 1):
        following = (
            f'<a class="on" href="/a/{number + 1}">On</a>' if number < 3 else '<a class="on" href="/a">On</a>'
        )
        slide = f'<figure><img src="/{number}.jpg"><figcaption>View number {number}</figcaption></figure>'
        news.write(path, title="Views", after=slide + following)
    news.list(["/a"])

    room.run(
        news.section(filters="filters: {title: li, content: .body, gallery: {css: figure, next: a.on}}\n")
    )

    assert room.documents(kind="gallery")[0]["text"] == "View number 1\nView number 2\nView number 3"


def test_articles_built_by_script_are_rendered_and_replay_without_a_browser(room, news, site):
    paths = [f"/n{n}" for n in range(5)]
    for path in paths:
        site.add(
            path,
            built_by_script(f'<h1>Story {path}</h1><div class="body"><p>Text {path}</p><p>End</p></div>'),
        )
    news.list(paths)
    room.run(news.section(AUTO))
    assert sorted(document["text"] for document in room.documents()) == [
        f"Text {path}\nEnd" for path in paths
    ]
    edited = news.section(AUTO, filters="filters: {title: li.story, content: '.body p:first-child'}\n")

    assert room.command("run", edited, "--replay", MONITOR_CHROMIUM="/no/browser").returncode == 0
    assert len(room.documents(revision=2)) == 5


def test_a_gallery_that_a_script_fills_is_found(room, news, site):
    slides = "".join(
        f'<figure><img src="/{n}.jpg"><figcaption>View number {n}</figcaption></figure>' for n in (1, 2)
    )
    site.add("/a", article("Views", after=built_by_script(slides, into="photos")))
    news.list(["/a"])

    room.run(news.section(AUTO, filters="filters: {title: li, content: .body, gallery: '#photos figure'}\n"))

    assert room.documents(kind="gallery")[0]["text"] == "View number 1\nView number 2"


@pytest.mark.parametrize("first_needs_browser", [False, True])
def test_a_slider_on_the_second_page_gives_all_its_captions(room, news, site, first_needs_browser):
    slider = """
        <figure><img id=view src=/1.jpg><figcaption id=words>View number 1</figcaption></figure>
        <button onclick="view.src = '/2.jpg'; words.textContent = 'View number 2'">Next</button>
        <script>let seen = 0</script>"""
    first = article("Views", after='<a href="/a?page=2">2</a>')
    site.add("/a", built_by_script(first) if first_needs_browser else first)
    news.write("/a?page=2", "Views", body="<p>The second page goes on.</p>", after=slider)
    news.list(["/a"])
    filters = "filters: {title: li, content: .body, gallery: {css: figure, click: button}}\n"

    room.run(news.section(AUTO, filters=filters))

    assert [each["text"] for each in room.documents(kind="gallery")] == ["View number 1\nView number 2"]
