"""What the peers' programs share: their orders, which come as one JSON argument, and the selectors."""

import json
import sys
from urllib.parse import urljoin

from parsel import css2xpath

JOB = json.loads(sys.argv[1])
LINKS, BODY = "a.bench-link", JOB.get("body")


def browser_options():
    """The same Chromium as ours. As in ours, it loads no pictures and can look up no outside host."""
    switches = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    savings = ["--blink-settings=imagesEnabled=false", "--disable-gpu"]
    return {"executable_path": JOB["chromium"], "chromium_sandbox": False, "args": switches + savings}


def document(url, page):
    """`page` is a parsel selector, or a Scrapy response."""
    pieces = page.xpath(
        f"{css2xpath(BODY)}/descendant::text()[not(parent::script or parent::style)]"
    ).getall()
    return {
        "url": url,
        "title": page.css("h1.bench-title").xpath("normalize-space()").get(),
        "text": " ".join(" ".join(pieces).split()),
        "published": page.css("meta[name=bench-published]::attr(content)").get(),
        "authors": page.css("meta[name=bench-author]::attr(content)").getall(),
        "image": urljoin(url, page.css("meta[name=bench-image]::attr(content)").get()),
    }
