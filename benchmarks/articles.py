"""Real articles, from the start of the process to the last document on disk."""

from collections.abc import Iterator

from benchmarks import corpus, paper
from benchmarks.bench import Bench
from benchmarks.contest import Contest
from benchmarks.server import NginxSite, Site

_CSS_PEERS = {"Scrapy": "scrapy_filters", "Crawlee": "crawlee_filters"}


def with_filters(bench: Bench) -> Iterator[str]:
    site, count = Site(), bench.sized(3000)
    listings = corpus.add_listings(site, corpus.add_articles(site, bench.corpus, count))
    contest = Contest({"url": listings, "filters": paper.FILTERS, "fields": paper.FIELDS}, count)
    with site.serving():
        yield contest.against(_CSS_PEERS, bench, f"{count:,} real articles, CSS filters")


def paragraphs(bench: Bench) -> Iterator[str]:
    """The widest filter, which takes text from all over a page. We find the other fields automatically."""
    site, count = NginxSite(bench.folder()), bench.sized(3000)
    listings = corpus.add_listings(site, corpus.add_articles(site, bench.corpus, count))
    config = {"url": listings, "filters": paper.FILTERS | {"content": ["p"]}}
    contest = Contest(config, count, share=0.75, body="p")
    with site.serving():
        yield contest.against(_CSS_PEERS, bench, f"{count:,} real articles from nginx, the filter `p`")


def automatic(bench: Bench) -> Iterator[str]:
    site, count = Site(), bench.sized(1000)
    listings = corpus.add_listings(site, corpus.add_articles(site, bench.corpus, count))
    config = {"url": listings, "filters": {"title": paper.FILTERS["title"]}}
    contest = Contest(config, count, share=0.75, agreement=0.8)
    peers = {"Scrapy with trafilatura": "scrapy_automatic"}
    with site.serving():
        yield contest.against(peers, bench, f"{count:,} real articles, automatic extraction")
