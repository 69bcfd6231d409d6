"""Whether time grows faster than the work, and whether memory grows at all."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks import corpus, paper
from benchmarks.bench import Bench
from benchmarks.checks import check_documents, require
from benchmarks.contest import Contest
from benchmarks.measure import Sample
from benchmarks.report import comparison
from benchmarks.server import Site
from benchmarks.tools import Monitor

_STORIES_ON_A_LISTING = 40
# Copies of one real row, all in the polled section. They rise in every index, which keeps the filling quick.
_FILL = """
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count),
    model AS MATERIALIZED (SELECT * FROM links LIMIT 1)
INSERT INTO links (section, key, headline, first_seen, titles, state, reason, failures, pages, document_id)
SELECT section, printf('%s/%08d', key, n), replace(headline, key, printf('%s/%08d', key, n)),
    datetime(:start + n, 'unixepoch') || '.000000', titles, state, reason, 0, '[]', printf('%016d', n)
FROM numbers CROSS JOIN model
"""
_LONG_AGO = 1_600_000_000


def at_ten_times(bench: Bench) -> Iterator[str]:
    yield _articles(bench)
    yield from _listings(bench)
    yield _ledger(bench)


def _articles(bench: Bench) -> str:
    site, small, contestants = Site(), bench.sized(3000), {}
    teasers = corpus.add_articles(site, bench.corpus, 10 * small)
    for count in (small, 10 * small):
        listings = corpus.add_listings(site, teasers[:count])
        contest = Contest({"url": listings, "filters": paper.FILTERS, "fields": paper.FIELDS}, count)
        contestants[f"{count:,}"] = contest.monitor
    with site.serving():
        return comparison("Real articles in one run", bench.in_turn(contestants))


def _listings(bench: Bench) -> Iterator[str]:
    site, small = Site(), bench.sized(1000)
    teasers = paper.add_articles(site, 10 * small)
    configs = {count: _add_listing(site, teasers[:count]) for count in (small, 10 * small)}
    latest: dict[int, Monitor] = {}

    def first_run(count: int, _: Path) -> Sample:
        latest[count] = Monitor(bench.folder(), configs[count])
        sample = latest[count].run()
        check_documents(latest[count].documents(), count)
        return sample

    with site.serving():
        first = bench.in_turn({f"{count:,}": partial(first_run, count) for count in configs})
        yield comparison("Links on one listing, all new, with small articles", first)
        again = bench.in_turn({f"{n:,}": partial(_empty_poll, site, latest[n]) for n in configs})
        yield comparison("Links on one listing, none new", again)


def _ledger(bench: Bench) -> str:
    site, count = Site(), bench.sized(10_000_000)
    config = _add_listing(site, paper.add_articles(site, _STORIES_ON_A_LISTING))
    fresh, old = Monitor(bench.folder(), config), Monitor(bench.folder(), config)
    with site.serving():
        fresh.run()
        old.run()
        monitors = {_STORIES_ON_A_LISTING: fresh, _fill(old, count): old}
        os.sync()  # or the first poll's commit would wait for the filling to reach the disk
        samples = bench.in_turn({f"{n:,}": partial(_empty_poll, site, each) for n, each in monitors.items()})
    return comparison("A poll with nothing new, by links in the section's ledger", samples)


def _add_listing(site: Site, teasers: list[paper.Teaser]) -> dict:
    """Its bytes differ from poll to poll, so each poll has to read it."""
    listing = paper.listing(teasers)
    url = site.add(f"/news/{len(teasers)}/", *(f"{listing}<!-- {version} -->" for version in range(20)))
    return {"url": url, "filters": paper.FILTERS}


def _fill(monitor: Monitor, count: int) -> int:
    """How many links the ledger then has."""
    with closing(sqlite3.connect(monitor.home / "monitor.db", isolation_level=None)) as db:
        (journal,) = db.execute("PRAGMA journal_mode").fetchone()
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        db.execute(_FILL, {"count": count, "start": _LONG_AGO})
        db.execute(f"PRAGMA journal_mode = {journal}")
        return db.execute("SELECT count(*) FROM links").fetchone()[0]


def _empty_poll(site: Site, monitor: Monitor, _: Path) -> Sample:
    listings, articles = site.requests("/news/"), site.requests("/articles/")
    sample = monitor.run()
    asked = (site.requests("/news/") - listings, site.requests("/articles/") - articles)
    require(asked == (1, 0), f"it asked for {asked} listings and articles")
    return sample
