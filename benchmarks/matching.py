"""Matches real articles against many generated alerts, with our index and with OpenSearch's percolator."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

import psutil

from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.pipeline.alerts.adoption import adopt_alerts
from airflow_provider_monitor.pipeline.alerts.matching import Matcher
from airflow_provider_monitor.query.index import QueryIndex
from airflow_provider_monitor.query.parser import parse
from airflow_provider_monitor.query.syntax import And, Near, Not, Or, Phrase, Query
from airflow_provider_monitor.query.text import Text
from airflow_provider_monitor.query.tokens import tokenise, without_prefixes
from airflow_provider_monitor.store.store import Store
from benchmarks.bench import Bench
from benchmarks.checks import require
from benchmarks.report import table
from benchmarks.reprints import saved_articles
from tests.query.documents import document
from tests.services import call, opensearch_server

_PREFIX = 5
_SHAPES = (
    '("{phrase}" OR {0} OR {1}) AND ({a} OR {b} OR {prefix}*) NOT title:{c}',
    "({0} OR {1} OR {2}) NEAR/10 ({a} OR {b} OR {c} OR {d} OR {e}) NOT {f}",
    "(({0} OR {1}) ONEAR/5 ({a} OR {b} OR {c})) OR ({2} AND ({d} OR {e} OR {prefix}*))",
)
# Prefixes are indexed as terms, so that the percolator can choose candidates by them.
_WORDS = {"type": "text", "analyzer": "whitespace", "position_increment_gap": 100}
_MAPPING = {"query": {"type": "percolator"}, "title": _WORDS, "all": _WORDS, "prefixes": _WORDS}

Matches = list[set[str]]


def compare(bench: Bench) -> Iterator[str]:
    real = saved_articles(bench.corpus)
    plain = [document(_plain(each.text), title=_plain(each.title)) for each in real]
    sources, count = _alerts(plain, bench.sized(10_000)), bench.sized(len(real))
    real, plain = real[:count], plain[:count]

    yield _loading(sources, bench.folder())
    queries = {str(number): parse(source) for number, source in enumerate(sources)}
    index = QueryIndex.loads(QueryIndex.build(queries).dumps())

    def ours(article: Document) -> set[str]:
        return set(index.matches(Text(article)))

    _, as_written = _timed(ours, real, time.process_time)
    matches, in_plain = _timed(ours, plain, time.process_time)
    head = (f"{len(real)} articles, {sum(map(len, matches)):,} matches", "Wall, ms each", "CPU, ms each")
    rows = [("Ours, on the text as written", *as_written), ("Ours, on its words", *in_plain)]
    with opensearch_server() as cluster:
        _register(cluster, queries)
        percolate = partial(_percolate, cluster)
        _timed(percolate, plain, _server_cpu)  # lets the JVM compile
        theirs, times = _timed(percolate, plain, _server_cpu)
    require(theirs == matches, "the percolator's matches differ from ours")
    note = "One pass each. Both find the same matches in the words, and only ours also finds their offsets."
    yield f"{table(head, [*rows, ('OpenSearch percolator, on its words', *times)])}\n\n{note}"


def _loading(sources: list[str], home: Path) -> str:
    """What a task spends on the alerts before it matches: a look at their files, and then their index."""
    folder, settings, rows = home / "_alerts", Settings.at(home), []
    folder.mkdir()
    for number, source in enumerate(sources):
        (folder / f"{number}.yaml").write_text(f"query: >\n  {source}", encoding="utf-8")
    with closing(Store.open(settings.store)) as store:
        for step in ("The first task reads and compiles them", "Each later task loads them"):
            started = time.process_time()
            adopt_alerts(folder, store, settings)
            Matcher(store).load()
            rows.append((step, f"{1000 * (time.process_time() - started):.0f}"))
        with store.read() as tables:
            require(all(each.is_active for each in tables.alerts.all().values()), "an alert is not valid")
    return table((f"{len(sources):,} alerts", "CPU, ms"), rows)


def _timed(
    match: Callable[[Document], set[str]], articles: list[Document], cpu: Callable[[], float]
) -> tuple[Matches, list[str]]:
    before = time.perf_counter(), cpu()
    matches = list(map(match, articles))
    spent = time.perf_counter() - before[0], cpu() - before[1]
    return matches, [f"{1000 * seconds / len(articles):.1f}" for seconds in spent]


def _server_cpu() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def _plain(text: str) -> str:
    """Only the words that we read in one way, so that both engines have the same tokens."""
    keys = (key for _, _, kind, key in tokenise(text) if kind == "word")
    return " ".join(key for key in keys if key.isalpha() and not without_prefixes(key))


def _alerts(articles: list[Document], count: int) -> list[str]:
    """Each asks for rare words, as names are, with commoner ones, all from one article's language."""
    dice, texts = Random(18), [each.text.split() for each in articles]
    spread = Counter(word for words in texts for word in set(words))
    pools = []
    for words in texts:
        distinct = sorted({word for word in words if len(word) > 3})
        names, topics = (
            [word for word in distinct if (spread[word] == 1) == is_rare] for is_rare in (True, False)
        )
        pools += [(words, names, topics)] if min(len(names), len(topics)) >= 20 else []

    def alert() -> str:
        words, names, topics = dice.choice(pools)
        _, other_names, other_topics = dice.choice(pools)
        start = words.index(dice.choice(names))
        asked = dice.sample(sorted({*topics[::20], *other_topics}), 7)
        return dice.choice(_SHAPES).format(
            *dice.sample(names + other_names, 3),
            phrase=" ".join(words[start : start + 2]),
            prefix=asked.pop().ljust(_PREFIX, "e")[:_PREFIX],
            **dict(zip("abcdef", asked, strict=True)),
        )

    return [alert() for _ in range(count)]


def _register(cluster: str, queries: dict[str, Query]) -> None:
    settings = {"number_of_replicas": 0, "translog.durability": "async", "refresh_interval": -1}
    call("PUT", f"{cluster}/alerts", {"settings": settings, "mappings": {"properties": _MAPPING}})
    for name, query in queries.items():
        call("PUT", f"{cluster}/alerts/_doc/{name}", {"query": _translated(query)})
    call("POST", f"{cluster}/alerts/_forcemerge?max_num_segments=1")
    call("POST", f"{cluster}/alerts/_refresh")


def _percolate(cluster: str, article: Document) -> set[str]:
    prefixes = " ".join({word[:_PREFIX] for word in f"{article.title} {article.text}".split()})
    fields = {"title": article.title, "all": [article.title, article.text], "prefixes": prefixes}
    unscored = {"constant_score": {"filter": {"percolate": {"field": "query", "document": fields}}}}
    answer = call("POST", f"{cluster}/alerts/_search", {"query": unscored, "size": 10_000, "_source": False})
    return {hit["_id"] for hit in answer["hits"]["hits"]}


def _translated(query: Query) -> dict:
    match query:
        case Phrase(typed) if typed.endswith("*"):
            return {"term": {"prefixes": typed[:-1]}}
        case Phrase(typed):
            return {"match_phrase": {query.scope or "all": typed.strip('"')}}
        case Near(left, right, distance, is_ordered):
            terms = ([{"span_term": {"all": each.typed}} for each in side.clauses] for side in (left, right))
            sides = [{"span_or": {"clauses": each}} for each in terms]
            return {"span_near": {"clauses": sides, "slop": distance, "in_order": is_ordered}}
        case Or(clauses):
            return {"bool": {"should": list(map(_translated, clauses))}}
        case And(clauses):
            wanted = [_translated(each) for each in clauses if not isinstance(each, Not)]
            unwanted = [_translated(each.clause) for each in clauses if isinstance(each, Not)]
            return {"bool": {"must": wanted, "must_not": unwanted}}
    raise NotImplementedError(query)
