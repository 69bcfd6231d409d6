"""What holds after any sequence of polls, on a site whose stories repeat, change and fail."""

from collections import Counter
from contextlib import closing

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from airflow_provider_monitor.model.states import Stage
from tests.newsroom import Newsroom
from tests.small_paper import SmallPaper

CALM = " ".join(["Calm."] * 99)
PATHS = ["/a", "/b", "/c", "/d", "/advert"]
FILTERS = "filters: {title: {css: li, exclude: [advert]}, content: .body}\n"
REVISIT = "revisit: [0.01s]\n"
REQUIRED = "fields: {desk: {css: address, required: true}}"

seeded = settings(
    derandomize=True,
    max_examples=8,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # to shrink a failure would take minutes
    suppress_health_check=[HealthCheck.function_scoped_fixture],  # each example writes its pages anew
)
sections = st.sampled_from(["paper/one", "paper/two"])
texts = st.sampled_from([CALM, " ".join(["Gale."] * 99), " ".join(["Fog."] * 119)])
listings = st.lists(st.sampled_from(PATHS), min_size=2, unique=True)


def publish(news, path, text):
    news.write(
        path, title="Weather", body=text, after="" if text == "Unsigned." else "<address>Desk</address>"
    )
    if text == "Gone.":
        news.site.add(path, status=404)


@seeded
@given(
    st.fixed_dictionaries(dict.fromkeys(PATHS, texts)),
    st.lists(st.tuples(sections, listings), min_size=2, max_size=3),
)
def test_each_story_goes_out_once_whatever_its_addresses_and_sections(tmp_path_factory, site, pages, polls):
    with closing(Newsroom(tmp_path_factory.mktemp("room"))) as room:
        news = SmallPaper(site, room)
        for path, text in pages.items():
            publish(news, path, text)
        for name, paths in polls:
            news.list(paths)
            room.run(news.section(name=name, filters=FILTERS))

        kept = {path for _, paths in polls for path in paths} - {"/advert"}
        delivered = {document["id"]: document["text"] for document in room.documents()}
        assert sorted(document["text"] for document in room.documents()) == sorted({pages[p] for p in kept})
        assert all(delivered[news.why(path).document_id] == pages[path] for path in kept)


answers = st.dictionaries(st.sampled_from(PATHS), texts | st.sampled_from(["Gone.", "Unsigned."]), min_size=2)


@seeded
@given(st.lists(answers, min_size=2, max_size=3))
def test_the_ledger_balances_and_settles_once_the_site_is_well(tmp_path_factory, site, polls):
    with closing(Newsroom(tmp_path_factory.mktemp("room"))) as room:
        news, found = SmallPaper(site, room), set()
        for pages in polls:
            for path, text in pages.items():
                publish(news, path, text)
            news.list(list(pages))
            reports = room.run(news.section(REVISIT + REQUIRED, filters=FILTERS)).reports
            found |= set(pages)
            assert reports[Stage.LISTING].counts["headlines"] == len(pages)
            assert all(news.why(path).state != "unknown" and news.why(path).reason for path in found)
            assert not any(report.counts["left for another run"] for report in reports.values())
        for path in found:
            publish(news, path, CALM)
        mended = news.section(REVISIT, filters=FILTERS)
        for _ in ("reading", "revisit"):
            room.run(mended, retry=True)

        states = Counter(news.why(path).state for path in found)
        assert states["delivered"] + states["duplicate"] == len(found - {"/advert"})
        assert states["excluded"] == len(found & {"/advert"})
        sent = [(document["id"], document["revision"]) for document in room.documents()]
        assert len(sent) == len(set(sent))
        assert {id_ for id_, _ in sent} == {news.why(path).document_id for path in found - {"/advert"}}
        assert room.run(mended).is_quiet
