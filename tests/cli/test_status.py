import json

from tests.small_paper import SmallPaper


def test_status_says_what_each_section_costs_and_gives(room, site):
    news = SmallPaper(site, room)
    news.list(["/a", "/b", "/c", "/d"])
    news.list(["/a"], at="/front")
    room.run(news.section("tags: [Spain]"))
    room.run(news.section(at="/front", name="paper/front"))

    def status(*options):
        return [json.loads(line) for line in room.command("status", "--json", *options).stdout.splitlines()]

    found = status("--sort", "stories")
    figures = [(e["section"], e["stories_a_day"], e["requests_a_day"], e["own_share"]) for e in found]
    assert figures == [("paper/news", 4, 5, 0.75), ("paper/front", 1, 1, 0)]
    assert found[0]["cpu_seconds_a_day"] > 0
    assert "of their own in seven days: paper/front" in room.command("status").stdout
    assert room.command("search", "harbour", "--tag", "spain").stderr.startswith("4 documents")

    (room.configs / "paper/front.yaml").unlink()
    assert [(each["section"], each["own_share"]) for each in status("--tag", "spain")] == [("paper/news", 1)]
    assert "the section is removed" in room.command("why", f"{news.base}/a").stdout
