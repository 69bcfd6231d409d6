"""Feeds whose entries are all parts of one page."""


def test_a_later_entry_of_one_page_is_delivered(room, news, site):
    def publish(*names):
        news.write(
            "/log", body="".join(f"<p>The {name} is closed until further notice.</p>" for name in names)
        )
        items = "".join(f"<item><title>Closure</title><link>/log#{name}</link></item>" for name in names)
        site.add("/feed", f"<rss><channel>{items}</channel></rss>")
        room.run(news.section(at="/feed"))

    publish("quay", "bridge")
    assert len(room.documents()) == 1
    publish("quay", "bridge", "tunnel")
    assert sorted("tunnel" in document["text"] for document in room.documents()) == [False, True]
