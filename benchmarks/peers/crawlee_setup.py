"""Crawlee, set up for speed: its queue is in memory, and documents go straight to the file."""

import asyncio
import json
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.storage_clients import MemoryStorageClient
from job import JOB, LINKS


def crawl(kind, read_article, **options):
    asyncio.run(_crawl(kind, read_article, options))


async def _crawl(kind, read_article, options):
    lanes = JOB["in_flight"]
    crawler = kind(
        concurrency_settings=ConcurrencySettings(
            min_concurrency=lanes, desired_concurrency=lanes, max_concurrency=lanes
        ),
        storage_client=MemoryStorageClient(),
        respect_robots_txt_file=True,
        configure_logging=False,
        **options,
    )

    @crawler.router.default_handler
    async def listing(context):
        await context.enqueue_links(selector=LINKS, label="article")

    @crawler.router.handler("article")
    async def article(context):
        output.write(json.dumps(await read_article(context), ensure_ascii=False) + "\n")

    with Path(JOB["output"]).open("w", encoding="utf-8") as output:
        await crawler.run(JOB["listings"])
