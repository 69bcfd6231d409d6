"""Reprints: how many are found in real text, and how long that takes in a large store."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

import sqlalchemy

from airflow_provider_monitor.extract.reprints import is_traceable
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.pipeline.articles.documents_and_digests import documents_of
from airflow_provider_monitor.pipeline.articles.reprints import ReprintTracer
from airflow_provider_monitor.store.schema import reprint_keys
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.documents import Revision
from benchmarks.bench import Bench
from benchmarks.checks import require
from benchmarks.report import table
from tests.postgres import running_postgres

NOW = datetime.now(UTC)
_SENTENCE = re.compile(r".+?(?:[.!?]\s|[。！？\n]|$)", re.DOTALL)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[^\W\d]+")
_NOTICE = (
    "We and our partners store cookies on your device, and read them again on later visits. They measure how "
    "our pages are used, remember your settings and choose the advertisements that you see.\nYou may accept "
    "all of them, refuse those that are not strictly necessary, or decide for each purpose in turn. You can "
    "withdraw your consent at any time, through the link at the foot of every page.\nWithout it, some videos "
    "and maps cannot be shown, and the advertisements will be less relevant to you."
)
# Made-up documents without a text, each with eight keys that are spread as real ones are.
_UP_TO = "WITH RECURSIVE up(n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM up WHERE n < {}) "
_FILL = (
    _UP_TO.format(":size") + "INSERT INTO reprint_texts SELECT n, 'made-up ' || n, NULL FROM up",
    _UP_TO.format("8 * :size")
    + "INSERT INTO reprint_keys SELECT n * 21745180327 % 35184372088832, (n + 7) / 8 FROM up ORDER BY 1",
    """INSERT INTO documents (id, revision, article_id, site, section, identity, content, addresses, complete,
            fetched_at, created_at)
        SELECT document_id, 1, document_id, 'old', 'old/news', document_id, '', '[]', true,
            CURRENT_TIMESTAMP, CURRENT_TIMESTAMP FROM reprint_texts""",
    "ANALYZE",
)
_numbers = count()

Pair = tuple[Document, Document]


def accuracy(bench: Bench) -> Iterator[str]:
    articles = saved_articles(bench.corpus)[: bench.sized(1000)]
    store, rows = Store.open(f"sqlite:///{bench.folder()}/store.db"), []
    for name, make in _CASES.items():
        chance = Random(name)
        others = [*articles[1:], articles[0]]
        pairs = [make(one, other, chance) for one, other in zip(articles, others, strict=True)]
        joined = sum(_are_joined(store, pair) for pair in pairs)
        rows.append((name, len(pairs), f"{joined / len(pairs):.1%}"))
    yield table(("Made from real articles", "Pairs", "Joined"), rows)


def speed(bench: Bench) -> Iterator[str]:
    size, articles = bench.sized(1_000_000), saved_articles(bench.corpus)
    with running_postgres() as server, server.database() as postgresql:
        stores = {"SQLite": f"sqlite:///{bench.folder()}/store.db", "PostgreSQL": postgresql}
        rows = [(name, *_time(Store.open(url), size, articles)) for name, url in stores.items()]
    head = (f"Tracing among {size:,} documents, ms an article", "A reprint", "No reprint", "In a batch")
    yield table(head, rows)


def _time(store: Store, size: int, articles: list[Document]) -> list[str]:
    """Medians of a reprint and of a new story, each traced alone, and the mean in a batch of new stories."""
    with store.transaction("bench") as db:
        for statement in _FILL:
            db.execute(sqlalchemy.text(statement), {"size": size})
    alone, batch = articles[::2], articles[1::2]
    new = [_store(store, [each])[1] for each in alone]
    copies = [_store(store, [_document(_part(each.text, 0, 2 / 3), each.title)]) for each in alone]
    found = [seconds for [copy], seconds in copies if copy.reprint_of]
    require(len(found) > 0.95 * len(copies), f"only {len(found)} of {len(copies)} reprints were found")
    in_batch = _store(store, batch)[1] / len(batch)
    store.close()
    return [f"{seconds * 1000:.2f}" for seconds in (median(found), median(new), in_batch)]


def _are_joined(store: Store, pair: Pair) -> bool:
    with store.transaction("bench") as db:
        db.execute(reprint_keys.delete())  # other pairs are made of the same articles
    [first, second], _ = _store(store, [_document(each.text, each.title) for each in pair])
    return second.reprint_of == first.id


def _store(store: Store, documents: Sequence[Document]) -> tuple[list[Document], float]:
    """Stores the documents as `dedup` does. Returns them, and the seconds that tracing them took."""
    with store.write("bench") as tables:
        start = time.perf_counter()
        tracer = ReprintTracer(tables, [each.text for each in documents])
        traced = [tracer.traced(each) for each in documents]
        tracer.save()
        seconds = time.perf_counter() - start
        revisions = [
            Revision(d.id, 1, d.id, d.site, d.section, d.id, "", [], True, None, NOW) for d in traced
        ]
        tables.documents.add(list(zip(revisions, traced, strict=True)), NOW)
    return traced, seconds


def saved_articles(corpus: Path) -> list[Document]:
    """The corpus's articles of 1,200 bytes or more, so that a third is still long enough to be traced."""
    files = [file for part in ("articles", "old-news") if (file := corpus / part / "truth.json").exists()]
    pages = [page for file in files for page in json.loads(file.read_bytes()).values()]
    long = [page for page in pages if len(page["text"].encode()) >= 1200]
    titled = (_document(page["text"], page.get("title") or page["text"][:60]) for page in long)
    return list(filter(is_traceable, titled))


def _document(text: str, title: str | None) -> Document:
    """An article on a site of its own."""
    number = next(_numbers)
    article = Article(url=f"https://site{number}.example/", fetched_at=NOW, title=title, text=text.strip())
    return documents_of(article, None, digest(number), f"site{number}/news")[0]


def _part(text: str, start: float, end: float) -> str:
    """The sentences that start in this part of the text."""
    sentences = _SENTENCE.finditer(text)
    return "".join(each[0] for each in sentences if start <= each.start() / len(text) < end)


def _edited(text: str, chance: Random) -> str:
    """The text with one word in twenty replaced, a credit before it and a line after it."""
    text = _WORD.sub(lambda word: "other" if chance.random() < 0.05 else word[0], text)
    return f"PORT SELWEN (Wire) - {text}\nSign up for our morning newsletter, which is free."


def _copy(change: Callable[[str, Random], str], is_first: bool = False) -> Callable[..., Pair]:
    def make(one: Document, _: Document, chance: Random) -> Pair:
        copy = _document(change(one.text, chance), "Quite another headline")
        return (copy, one) if is_first else (one, copy)

    return make


def _with_shared(passage: Callable[[str], str]) -> Callable[..., Pair]:
    """Two short reports, each followed by the same longer passage."""

    def make(one: Document, other: Document, _: Random) -> Pair:
        shared = passage(_part(one.text, 0.4, 1))
        first, second = _part(one.text, 0, 0.4), _part(other.text, 0.6, 1)
        return _document(f"{first}\n{shared}", one.title), _document(f"{second}\n{shared}", other.title)

    return make


def _quoted(text: str) -> str:
    return "\n".join(f"“{line}”" for line in re.sub('["“”„«»「」]', "", text).splitlines())


_CASES: dict[str, Callable[..., Pair]] = {
    "Retitled": _copy(lambda text, _: text),
    "Retitled, and one word in twenty changed": _copy(_edited),
    "Cut to its first third": _copy(lambda text, _: _part(text, 0, 1 / 3)),
    "Cut to its middle third": _copy(lambda text, _: _part(text, 1 / 3, 2 / 3)),
    "Cut to a third, and seen before the whole": _copy(lambda text, _: _part(text, 0, 1 / 3), is_first=True),
    "Cut to a third and edited": _copy(lambda text, chance: _edited(_part(text, 0, 1 / 3), chance)),
    "No reprint: unrelated articles": lambda one, other, _: (one, other),
    "No reprint: a teaser of a tenth": _copy(lambda text, _: text[: len(text) // 10]),
    "No reprint: reports that are mostly the same quotes": _with_shared(_quoted),
    "No reprint: reports with the same long ending": _with_shared(lambda text: text),
    "No reprint: one notice under two headlines": lambda one, other, _: (
        _document(_NOTICE, one.title),
        _document(_NOTICE, other.title),
    ),
}
