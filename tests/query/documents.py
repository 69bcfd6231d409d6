from datetime import UTC, datetime

from airflow_provider_monitor.model.document import Document

_EMPTY = dict.fromkeys(
    ["title", "headline", "subtitle", "published", "language", "image", "pocket", "rank", "column"]
)


def document(text="", **values):
    usual = {
        "id": "1",
        "kind": "article",
        "site": "paper",
        "section": "paper/news",
        "url": "https://paper.example/1",
    }
    usual |= {"authors": (), "fields": {}, "flags": (), "extracted_by": "filter"}
    return Document(text=text, **_EMPTY | usual | {"fetched_at": datetime(2027, 1, 1, tzinfo=UTC)} | values)
