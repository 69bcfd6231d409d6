from airflow_provider_monitor.store.queries.alerts import alert_statuses
from tests.small_paper import titles_of


def test_tags_go_with_documents_and_choose_an_alerts_stories(news, room):
    room.alert("client", "query: harbour\ntags: [spain, tier 2]")
    news.list(["/a", "/b"])
    news.list(["/b", "/c"], at="/spain")

    room.run(news.section("tags: tier 1"))
    assert room.titles("alerts") == []
    room.run(news.section("tags: Spain", at="/spain", name="paper/spain"))

    assert [each["tags"] for each in room.documents()] == [["tier 1"], ["tier 1"], ["Spain"]]
    assert room.titles("alerts") == titles_of("/b", "/c")
    with room.store.connection() as db:
        [status] = alert_statuses(db)
    assert "there is no tag `tier 2`" in status.findings[0].message
