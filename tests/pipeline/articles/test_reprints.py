from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, BrokenBarrierError

from airflow_provider_monitor.pipeline.articles.reprints import ReprintTracer
from airflow_provider_monitor.pipeline.runner import run_section
from airflow_provider_monitor.store.queries.documents import other_copies
from airflow_provider_monitor.store.retention import prune
from tests.newspaper import serve, write_configs
from tests.small_paper import prose


def publish(news, site, paragraphs, more="", section="news"):
    """Runs a site whose one story has the wire's first paragraphs."""
    news.write(f"/{site}/story", f"Ferry pilot on the {site} quay", body=prose("wire", paragraphs))
    news.list([f"/{site}/story"], at=f"/{site}/")
    config = news.section(more, at=f"/{site}/", name=f"{site}/{section}")
    news.room.run(config)
    return config


def test_every_copy_is_delivered_and_names_the_first(news, room):
    for site, paragraphs in (("short", 3), ("long", 9), ("longer", 20)):  # the last is too long for the first
        publish(news, site, paragraphs)

    first, *copies = (room.documents(site=site)[0] for site in ("short", "long", "longer"))
    assert [each["reprint_of"] for each in (first, *copies)] == [None, first["id"], first["id"]]
    with room.store.read() as tables:
        others = other_copies(tables.documents.db, tables.documents.latest(copies[0]["id"]))
    assert [each.site for each in others] == ["short", "longer"]


def test_revisions_and_other_sections_keep_the_answer(news, room):
    first, _ = publish(news, "first", 6), publish(news, "second", 6)
    publish(news, "second", 6, "emit: [{jsonl: desk}]", section="front")
    room.let_pass(hours=3)
    publish(news, "second", 8)
    room.run(first)

    [original] = room.documents(site="first")
    copies = room.documents(site="second") + room.documents("desk")
    assert [(each["revision"], each["reprint_of"]) for each in copies] == [
        (revision, original["id"]) for revision in (1, 2, 1)
    ]


def test_a_pruned_original_gives_way_to_the_next_copy(news, room):
    publish(news, "old", 2)
    room.let_pass(days=3)
    prune(room.settings, page_days=1, document_days=1)
    publish(news, "new", 2)
    publish(news, "newer", 2)

    [new], [newer] = room.documents(site="new"), room.documents(site="newer")
    assert (new["reprint_of"], newer["reprint_of"]) == (None, new["id"])


def test_of_two_sites_that_store_a_story_at_once_only_one_is_first(news, room, monkeypatch):
    both_have_looked, save = Barrier(2), ReprintTracer.save

    def save_late(tracer):
        with suppress(BrokenBarrierError):
            both_have_looked.wait(timeout=1)
        save(tracer)

    monkeypatch.setattr(ReprintTracer, "save", save_late)
    news.write("/a", body=prose("a"))
    news.list(["/a"])
    runs = [room.start(news.section(name=f"{site}/news")) for site in ("one", "two")]
    with ThreadPoolExecutor() as threads:
        list(threads.map(run_section, runs))

    first, second = sorted(room.documents(), key=lambda each: bool(each["reprint_of"]))
    assert (first["reprint_of"], second["reprint_of"]) == (None, first["id"])


def test_the_demos_second_outlet_reprints_the_first(paper, room):
    with serve(paper) as url:
        room.run(write_configs(room.configs, url) / "local.yaml")
        room.run(write_configs(room.configs, url, "echo") / "news.yaml")

    urls = {each["id"]: each["url"] for each in room.documents()}
    found = {each["url"]: urls[each["reprint_of"]] for each in room.documents() if each["reprint_of"]}
    assert found == {
        url + copy.path: url + paper.story("local", copy.number).path for copy in paper.reprints()
    }
