"""Times every Monitor page in a real Airflow, over a large made-up fleet, and prints a Markdown table.

python -m benchmarks.ui [--sections 5000] [--links 200] [--store URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import json
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from sqlalchemy import Column, Connection, Integer, MetaData, Table, Text, bindparam, text

from airflow_provider_monitor.config.section import dag_id_of
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.health import FindingKind, broken
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.store import schema
from airflow_provider_monitor.store.archive import Archive, pack
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.search_index import Entry, SearchIndex
from tests.ui.web_only import WebOnlyAirflow

NOW = datetime.now(UTC)
DAYS, SECTIONS_A_SITE, TEXTS, WORDS_A_TEXT, REPEATS = 30, 10, 9973, 40, 7
SOURCE = "url: https://site0.example/\nfilters: {title: [article.teaser], content: [.story]}\n"
COUNTS = {"fetch_listing": {"pages": 1, "headlines": 40}, "filter_titles": {"new": 20, "known": 20}}

# Slot `k` of section `s` is one link, with two events and, for most, a document. The database does the
# multiplying, since a million rows from Python would take minutes.
_EACH = "FROM bench_slots CROSS JOIN bench_sections"
_ID, _URL = "(k * 100000 + s)", "'https://' || site || '.example/' || s || '/' || k"
_DOCUMENT = f"'d' || (100000000000 + {_ID})"
_POCKET = """'{"key":"group' || (k % 5) || '","title":"Group"}'"""
FILL = [
    f"""INSERT INTO links (id, section, key, headline, first_seen, titles, state, reason, failures, pages,
            document_id)
        SELECT {_ID}, section, {_URL},
            '{{"url":"' || {_URL} || '","title":"A headline of a usual length, about the harbour","rank":3,'
            || '"pocket":' || {_POCKET} || '}}', at, '[]', state, 'a reason of a usual length', 0, '[]',
            CASE WHEN state IN ('delivered', 'duplicate') THEN {_DOCUMENT} END {_EACH}""",
    """INSERT INTO events (link, run, at, stage, state, text)
        SELECT id, id % 100000 * 100 + id / 2000000, first_seen, 'filter_titles', 'waiting', 'found'
        FROM links""",
    """INSERT INTO events (link, run, at, stage, state, text)
        SELECT id, id % 100000 * 100 + id / 2000000, first_seen, 'emit', state, reason FROM links""",
    f"""INSERT INTO documents (id, revision, article_id, site, section, identity, content, addresses,
            complete, published, fetched_at, created_at)
        SELECT {_DOCUMENT}, 1, {_DOCUMENT}, site, section, {_DOCUMENT}, '', '[]', true, at, at, at
        {_EACH} WHERE state IN ('delivered', 'duplicate')""",
    f"""CREATE TABLE bench_bodies AS SELECT section, at,
            '{{"id":"' || {_DOCUMENT} || '","kind":"article","site":"' || site || '","section":"' || section
            || '","url":"' || {_URL} || '","pocket":' || {_POCKET} || ','
            || (SELECT rest FROM bench_texts WHERE t = {_ID} % {TEXTS}) AS body
        {_EACH} WHERE state IN ('delivered', 'duplicate')""",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sections", type=int, default=5000)
    parser.add_argument("--links", type=int, default=200, help="in each section")
    parser.add_argument("--store", help="by default a new SQLite file")
    asked = parser.parse_args()
    ids = [f"site{n // SECTIONS_A_SITE}/part{n % SECTIONS_A_SITE}" for n in range(asked.sections)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        home = Path(folder)
        settings = Settings(home, asked.store or Settings.at(home).store, Settings.at(home).archive)
        print("Filling the store…", file=sys.stderr)
        filled = threads.submit(fill, settings, ids, asked.links)
        airflow = WebOnlyAirflow(
            home / "airflow", home, {"MONITOR_HOME": folder, "MONITOR_STORE": settings.store}
        )
        airflow.migrate()
        add_dags(airflow.home / "airflow.db", ids)
        with airflow.serving():
            warc_ref = filled.result()
            print(f"{len(ids):,} sections, {len(ids) * asked.links:,} ledger rows\n")
            report(airflow, requests(warc_ref))


def requests(warc_ref: str) -> dict[str, str]:
    section, week_ago = "sections/site0/part0", (NOW - timedelta(days=7)).date()
    return {
        "Fleet": "",
        "Fleet, searched": "?q=site3+part",
        "Fleet, healthy sections": "?status=healthy&page=2",
        "Section": section,
        "Section, 90 days": f"{section}?span=90d",
        "Section, its filters' matches": f"{section}/filters",
        "Run": f"{section}/run?name=run1",
        "Documents": "documents",
        "Documents, a common word": "documents?q=word1",
        "Documents, a rare word": "documents?q=word19000",
        "Documents, an absent word": "documents?q=nowhere",
        "Documents, two words": "documents?q=word40+word300",
        "Documents, a phrase": "documents?q=%22word3+word9%22",
        "Documents, a site": "documents?site=site3",
        "Documents, a word in a site": "documents?site=site3&q=word1",
        "Documents, a word in a section's group": "documents?site=site3&section=part1&group=group1&q=word1",
        "Documents, a day": f"documents?since={week_ago}&until={week_ago}",
        "Documents, a word until a day": f"documents?until={week_ago}&q=word1",
        "Document": "documents/d100000100000",
        "Why": "why?url=https://site0.example/0/1",
        "Why, an unknown URL": "why?url=https://site0.example/none",
        "Workbench": f"{section}/workbench",
        "Workbench, its stored page": f"{section}/workbench/page?warc_ref={warc_ref}",
        "Workbench, an edit": f"{section}/workbench/try?warc_ref={warc_ref}",
    }


def report(airflow: WebOnlyAirflow, paths: dict[str, str]) -> None:
    client = airflow.client("admin")
    print("| Page | First, ms | Then: median | Slowest | Most CPU |\n|---|--:|--:|--:|--:|")
    client.get("/monitor/why")  # loads the app
    for name, path in paths.items():
        edit = {"data": {"text": SOURCE}, "headers": {"Origin": airflow.url}} if "/try" in path else {}
        times, cpu = [], []
        for _ in range(1 + REPEATS):
            used, start = cpu_seconds(), time.perf_counter()
            client.request("POST" if edit else "GET", f"/monitor/{path}", **edit).raise_for_status()
            times.append(1000 * (time.perf_counter() - start))
            cpu.append(1000 * (cpu_seconds() - used))
        figures = (times[0], statistics.median(times[1:]), max(times[1:]), max(cpu[1:]))
        print(f"| {name} | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)


def cpu_seconds() -> float:
    """Of Airflow and the workbench's worker. A PostgreSQL server is not counted."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def add_dags(database: Path, ids: list[str]) -> None:
    """The rows that parsing the DAGs would leave, without the minute that it takes."""
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("INSERT OR IGNORE INTO dag_bundle (name, active) VALUES ('dags-folder', 1)")
        columns = db.execute("SELECT name, type FROM pragma_table_info('dag') WHERE \"notnull\"").fetchall()
        blank = {name: "{}" if kind == "JSON" else 0 for name, kind in columns} | {"is_paused": 0}
        rows = [blank | {"dag_id": dag_id_of(id_), "bundle_name": "dags-folder"} for id_ in ids]
        db.executemany(f"INSERT INTO dag ({', '.join(rows[0])}) VALUES (:{', :'.join(rows[0])})", rows)


def fill(settings: Settings, ids: list[str], links: int) -> str:
    """The warc_ref of the first section's stored listing."""
    with closing(Store.open(settings.store)) as store:
        with store.transaction("benchmark") as db:
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("PRAGMA cache_size = -1000000")
            db.execute(schema.sections.insert(), [section_row(n, id_) for n, id_ in enumerate(ids)])
            db.execute(schema.runs.insert(), run_rows(ids, links))
            for table, rows in seeds(ids, links).items():
                table.create(db)
                db.execute(table.insert(), rows)
            for statement in FILL:
                db.exec_driver_sql(statement, execution_options={"no_parameters": True})
            add_bodies(db)
            if db.dialect.name != "sqlite":
                db.exec_driver_sql("ANALYZE")  # as its autovacuum would
        archived = Archive(settings.archive).write(ids[0], [pack(listing())])
        with store.write("benchmark") as tables:
            tables.pages.add(ids[0], archived, live=True)
    return next(iter(archived))


def add_bodies(db: Connection) -> None:
    """SQL can neither compress nor index them."""
    made = text("SELECT body, section, at FROM bench_bodies").columns(at=schema.UtcDateTime)
    change = schema.documents.update().where(schema.documents.c.id == bindparam("its_id"))
    for rows in db.execute(made.execution_options(yield_per=1000)).partitions(1000):
        entries = [Entry(Document.model_validate_json(body), *rest) for body, *rest in rows]
        db.execute(change, [{"its_id": e.document.id, "body": e.document.model_dump_json()} for e in entries])
        SearchIndex(db).add(entries)


def section_row(number: int, id_: str) -> dict[str, object]:
    finding = broken(FindingKind.NO_MATCH, "No title filter matches (`css: article.teaser`).")
    headline = {"url": "https://site0.example/a-story-with-a-long-address", "title": "A headline " * 5}
    return {
        "id": id_,
        "site": id_.partition("/")[0],
        "path": f"/{id_}.yaml",
        "source": SOURCE,
        "site_source": "",
        "config": "",
        "interval_seconds": 900,
        "crawl_state": "{}",
        "level": 0 if number % 25 else 2,
        "findings": [] if number % 25 else [finding.model_dump(mode="json")],
        "headlines": [headline | {"rank": rank} for rank in range(1, 41)],
        "polled_at": NOW,
        "news_at": NOW,
    }


def run_rows(ids: list[str], links: int) -> list[dict[str, object]]:
    alike = {
        "kind": "live",
        "started_at": NOW,
        "finished_at": NOW,
        "counts": COUNTS | {"emit": {}},
        "findings": {},
    }
    return [
        alike | {"id": s * 100 + n, "section": id_, "name": f"run{n}"}
        for s, id_ in enumerate(ids)
        for n in range(min(100, links // 20 + 1))
    ]


def seeds(ids: list[str], links: int) -> dict[Table, list[dict[str, object]]]:
    def table(name: str, key: str, *columns: Column) -> Table:
        return Table(name, MetaData(), Column(key, Integer, primary_key=True, autoincrement=False), *columns)

    states = {10: "duplicate", 20: "excluded", 30: "waiting", 40: "quarantined"}
    return {
        table("bench_sections", "s", Column("section", Text), Column("site", Text)): [
            {"s": s, "section": id_, "site": id_.partition("/")[0]} for s, id_ in enumerate(ids)
        ],
        table("bench_slots", "k", Column("at", schema.UtcDateTime), Column("state", Text)): [
            {
                "k": k,
                "at": NOW - timedelta(days=DAYS) * (1 - k / links),
                "state": states.get(k % 100, "delivered"),
            }
            for k in range(links)
        ],
        table("bench_texts", "t", Column("rest", Text)): [{"t": t, "rest": rest_of(t)} for t in range(TEXTS)],
    }


def rest_of(seed: int) -> str:
    """The end of a document's JSON. As in a language, the n-th word is n times rarer than the first."""
    dice = random.Random(seed)
    words = [f"word{int(20_000 ** dice.random())}" for _ in range(WORDS_A_TEXT)]
    unset = dict.fromkeys(["headline", "subtitle", "published", "language", "image", "rank", "column"])
    rest = {
        "title": " ".join(words[:6]),
        "text": " ".join(words[6:]),
        "authors": [],
        "fields": {},
        "flags": [],
    }
    return json.dumps(unset | rest | {"extracted_by": "filter", "fetched_at": NOW.isoformat()})[1:]


def listing() -> Page:
    card = '<article class="teaser"><h2><a href="/story-{0}">Story number {0}</a></h2><p>{1}</p></article>'
    body = "".join(card.format(number, "Some words about it. " * 10) for number in range(100))
    return Page("https://site0.example/", f"<main>{body}</main>".encode(), NOW, role=Role.LISTING)


if __name__ == "__main__":
    main()
