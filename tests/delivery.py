"""A small paper, batches to write, and a server that records what is posted to it."""

import json
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from airflow_provider_monitor.model.document import Batch, BatchItem, Document
from tests.rendering import Answer

FILTERS = "filters: {title: [{css: a.story}], content: [{css: .body}]}\n"


def publish(site, *names, extra=""):
    """The URL of a listing with these stories."""
    for name in names:
        words = f"The harbour board met about {name}, and will meet again when the tide allows. " * 8
        site.add(
            f"/{name}", f"<title>Story {name}</title><h1>Story {name}</h1><p class=body>{words}</p>{extra}"
        )
    return site.add(
        "/", "".join(f"<p><a class=story href=/{name}>Story {name}</a>" for name in names) + extra
    )


def sink_for(room, entry, name="paper/news"):
    path = room.section(f"url: https://paper.example/\nemit: [{entry}]", name)
    (sink,) = room.start(path).sinks.values()
    return sink


def item(id_, revision=1, **values):
    blank = dict.fromkeys(
        ["headline", "subtitle", "published", "language", "image", "pocket", "rank", "column"]
    )
    usual = {
        "kind": "article",
        "site": "paper",
        "section": "paper/news",
        "url": f"https://paper.example/{id_}",
        "title": f"Story {id_}",
        "text": "The tide came in.",
        "authors": (),
        "fields": {},
        "flags": (),
        "extracted_by": "filter",
        "fetched_at": datetime(2027, 1, 2, tzinfo=UTC),
    }
    document = Document(id=id_, revision=revision, **blank | usual | values)
    return BatchItem(id_, revision, id_, document.model_dump_json())


def batch(*items, number=0):
    return Batch(f"20270102T090000{number:06}Z-0a0b0c0d", "paper", list(items))


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes


class Receiver(ThreadingHTTPServer):
    """Gives the answers of its script in turn, and then whatever `answer` says."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.accepted, self.script = [], [], []
        self.answer = lambda request: Answer()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def documents(self):
        return [document for request in self.accepted for document in json.loads(request.body)["documents"]]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        answer = self.server.script.pop(0) if self.server.script else self.server.answer(request)
        if answer.status == 200:
            self.server.accepted.append(request)
        time.sleep(answer.delay)
        with suppress(OSError):
            self.send_response(answer.status)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body.encode())

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass
