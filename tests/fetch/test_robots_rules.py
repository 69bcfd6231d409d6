import pytest

from airflow_provider_monitor.fetch.robots_rules import parse_robots

AGENT = "Mozilla/5.0 (compatible; Tide/2.1; +https://example.com/bot) AppleWebKit/537.36"


@pytest.mark.parametrize(
    "lines",
    [
        "User-agent: tide/1.0|Disallow: /a|User-agent: *|Disallow: /b",
        "User-agent: Tide 1.0|Disallow: /a|User-agent: *|Disallow: /b",
        "User-agent: Mozilla|User-agent: AppleWebKit|Disallow: /b|User-agent: Tide|Disallow: /a",
        "User-agent: Mozilla/5.0 (compatible; Other/1.0)|Disallow: /b|User-agent: *|Disallow: /a",
        "User-agent: Tide|Crawl-delay: 2|User-agent: Other|Disallow: /a|User-agent: *|Disallow: /b",
        "User-agent: Tide|Sitemap: /map.xml||User-agent: Other|Disallow: /a",
        "User-agent: Tide/1|Disallow: /c|User-agent: *|Disallow: /b|User-agent: Tide/3|Disallow: /a",
        "User-agent: Tide|Disallow:|User-agent: Other|Disallow: /b|user agent tide # us|dissallow /a",
        "Disallow: /b|User-agent: * # all|Disallow: /a",
    ],
)
def test_the_rules_of_our_own_groups_apply(lines):
    rules = parse_robots(lines.replace("|", "\r\n"), AGENT)
    assert (rules.can_fetch("/a", "*"), rules.can_fetch("/b", "*")) == (False, True)


def test_a_crawl_delay_is_for_the_names_above_it_and_a_sitemap_is_for_all():
    text = "User-agent: Other\nCrawl-delay: 9\nSitemap: /map.xml\nUser-agent: Tide\nDisallow: /a"
    ours, theirs = parse_robots(text, AGENT), parse_robots(text, "Other/1")
    assert (ours.crawl_delay("*"), theirs.crawl_delay("*"), list(ours.sitemaps)) == (None, 9, ["/map.xml"])
