"""What the store keeps of each saved article: `python -m benchmarks.store_size FOLDER [EMPTY_STORE_URL]`."""

import argparse
import gzip
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.pipeline.runner import run_and_summarise
from airflow_provider_monitor.store.store import Store
from benchmarks.server import Site

_CONFIG = "url: {url}\nfilters: {{title: li}}\nfetch: {{delay: 0, strategy: http}}\n"
_SIZES = {
    "sqlite": """SELECT iif(name LIKE 'search_words%', 'search_words', tbl_name), sum(pgsize)
        FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1""",
    "postgresql": "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables",
}


def _sizes(store: Store) -> Counter[str]:
    """The bytes of each table with its indexes, once the space of old rows is free again."""
    with store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        db.exec_driver_sql("VACUUM" if db.dialect.name == "sqlite" else "VACUUM FULL")
        return Counter({row[0]: row[1] for row in db.exec_driver_sql(_SIZES[db.dialect.name])})


def measure(articles: Path, settings: Settings) -> None:
    site, items = Site(), []
    for file in sorted(articles.glob("*.html.gz")):
        name = file.name.removesuffix(".html.gz")
        url = site.add(
            f"/news/2027/01/a-story-of-the-usual-length-{name}", gzip.decompress(file.read_bytes())
        )
        items.append(f'<li><a href="{url}">A headline of about the usual length, from {name}</a></li>')
    config = _CONFIG.format(url=site.add("/", f"<ul>{''.join(items)}</ul>"))

    def cost_of_an_article(*site_names: str) -> Counter[str]:
        before, count = _sizes(store), 0
        for name in site_names:
            section = parse_section(config, settings.home / name / "news.yaml", "")
            count += run_and_summarise(Run(section, "size", settings, store)).delivered
        return Counter({table: size // count for table, size in (_sizes(store) - before).items()})

    with site.serving(), closing(Store.open(settings.store)) as store:
        first, later = cost_of_an_article("first"), cost_of_an_article("second", "third")
    print("Bytes for each article: in an empty store, and for further sites, whose words are known")
    for table, size in first.most_common():
        print(f"{table:16}{size:7}{later[table]:7}")
    print(f"{'all':16}{first.total():7}{later.total():7}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="a folder of *.html.gz")
    parser.add_argument("store", nargs="?", help="by default, a new SQLite file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        default = Settings.at(Path(folder))
        measure(options.articles, Settings(default.home, options.store or default.store, default.archive))
