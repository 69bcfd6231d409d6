import json


def test_a_gallery_in_json_is_delivered_by_auto(room, news):
    slides = [{"url": f"/{name}.jpg", "caption": f"The {name} at dawn."} for name in ("crane", "quay", "tug")]
    news.write("/a", after=f'<script type="application/json">{json.dumps({"gallery": slides})}</script>')
    news.list(["/a", "/b"])

    room.run(news.section(filters="filters: {title: li.story, content: .body, gallery: auto}"))

    [gallery] = room.documents(kind="gallery")
    assert gallery["text"].split("\n") == [slide["caption"] for slide in slides]
    assert [article["extracted_by"] for article in room.documents(kind="article")] == ["filter"] * 2
