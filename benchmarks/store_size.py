"""What the store keeps of each saved article: `python -m benchmarks.store_size FOLDER [EMPTY_STORE_URL]`."""

import argparse
import gzip
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.pipeline.runner import run_and_summarise
from airflow_provider_monitor.store.store import Store
from benchmarks.server import Site

_CONFIG = "url: {url}\nfilters: {{title: li}}\nfetch: {{delay: 0, strategy: http}}\n"
_SIZES = {
    "sqlite": """SELECT iif(name LIKE 'search%', 'search', tbl_name), sum(pgsize)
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
    path = settings.home / "paper/news.yaml"
    path.parent.mkdir()
    path.write_text(_CONFIG.format(url=site.add("/", f"<ul>{''.join(items)}</ul>")))
    with site.serving(), closing(Store.open(settings.store)) as store:
        empty = _sizes(store)
        count = run_and_summarise(Run(load_section(path), "size", settings, store)).delivered
        grown = _sizes(store) - empty
    written = sum(file.stat().st_size for file in settings.home.rglob("*.jsonl"))
    print(f"KB for each of {count} articles, which take {written / count / 1000:.1f} in JSON Lines")
    for name, size in [*grown.most_common(), ("all", grown.total())]:
        print(f"{name:16}{size / count / 1000:6.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="a folder of *.html.gz")
    parser.add_argument("store", nargs="?", help="by default, a new SQLite file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        default = Settings.at(Path(folder))
        measure(options.articles, Settings(default.home, options.store or default.store, default.archive))
