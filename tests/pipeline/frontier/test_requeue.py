"""Links that a person or an edit makes due again."""

from tests.small_paper import titles_of


def test_excluded_links_are_in_the_ledger_and_are_freed_by_an_edit(room, news):
    news.list(["/a", "/sponsored/b"])
    room.run(news.section(filters="filters: {title: {css: li, exclude: /sponsored/}, content: .body}"))
    assert news.why("/sponsored/b").state == "excluded"
    assert "/sponsored/" in news.why("/sponsored/b").reason
    news.list(["/a"])

    room.run(news.section())

    assert news.why("/sponsored/b").state == "delivered"


def test_adding_by_hand_overrides_an_exclusion(room, news):
    news.write("/unlisted")
    news.list(["/a", "/sponsored/b"])
    section = news.section(filters="filters: {title: {css: li, exclude: /sponsored/}, content: .body}")
    room.run(section)

    room.run(section, urls=[f"{news.base}{path}" for path in ("/a", "/sponsored/b", "/unlisted")])

    assert room.titles() == titles_of("/a", "/sponsored/b", "/unlisted")
    assert room.run(section).is_quiet
