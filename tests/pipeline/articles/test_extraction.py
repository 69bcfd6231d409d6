"""What the filters and fields give, as a run delivers it."""

import json
import time

from tests.small_paper import titles_of


def test_a_runaway_regex_is_named_and_the_other_filters_work(room, news):
    news.list(["/a"], more="a" * 60 + "!")
    began = time.monotonic()

    result = room.run(news.section(filters="filters: {title: [{regex: '(a|aa)+$'}, li], content: .body}"))

    assert "(a|aa)+$" in result.broken[0].message
    assert room.titles() == titles_of("/a")
    assert time.monotonic() - began < 60


def test_a_declared_encoding_is_used_and_a_wrong_one_can_be_overridden(room, news, site):
    page = b'<meta charset="iso-8859-1"><h1>%s</h1><div class="body">Text.</div>'
    for path, title in (("/a", b"Caf\xe9 \x93Nord\x94"), ("/b", "España".encode())):
        site.add(path, page % title, headers={"Content-Type": "text/html"})
        news.list([path], at=f"{path}-list")

    room.run(news.section(at="/a-list"))
    room.run(news.section("encoding: utf-8", at="/b-list", name="paper/other"))

    assert room.titles() == ["Café “Nord”", "España"]


def test_a_runaway_exclude_is_named_and_turns_no_story_down(room, news, monkeypatch):
    monkeypatch.setattr("airflow_provider_monitor.extract.dom.locate.REGEX_SECONDS", 0.1)
    news.list({"/a": "a" * 60 + "!", "/b": "Tides", "/advert": "Boats for sale"})
    room.run(news.section(filters="filters: {title: {css: li, exclude: ['.']}}"))

    result = room.run(news.section(filters="filters: {title: {css: li, exclude: ['^(a|aa)+$', advert]}}"))

    assert [document["url"] for document in room.documents()] == [f"{news.base}/a", f"{news.base}/b"]
    assert ["^(a|aa)+$" in finding.message for finding in result.broken] == [True]


def test_a_missing_required_field_quarantines_until_the_config_is_mended(room, news):
    news.write("/a", after="<address>Harbour Desk</address>")
    news.list(["/a"])
    room.run(news.section("fields: {desk: {css: .desk, required: true}}"))
    assert (news.why("/a").state, room.documents()) == ("quarantined", [])
    assert "`desk`" in news.why("/a").reason
    news.requests()

    room.run(news.section("fields: {desk: {css: address, required: true}}"))

    assert room.documents()[0]["fields"] == {"desk": "Harbour Desk"}
    assert news.requests() == ["/"]


def test_a_gallery_in_json_is_delivered_by_auto(room, news):
    slides = [{"url": f"/{name}.jpg", "caption": f"The {name} at dawn."} for name in ("crane", "quay", "tug")]
    news.write("/a", after=f'<script type="application/json">{json.dumps({"gallery": slides})}</script>')
    news.list(["/a", "/b"])

    room.run(news.section(filters="filters: {title: li.story, content: .body, gallery: auto}"))

    [gallery] = room.documents(kind="gallery")
    assert gallery["text"].split("\n") == [slide["caption"] for slide in slides]
    assert [article["extracted_by"] for article in room.documents(kind="article")] == ["filter"] * 2
