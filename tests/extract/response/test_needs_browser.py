import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.response.needs_browser import (
    RenderReason,
    has_scripts,
    is_app_shell,
    render_reason,
)
from tests.extract.response.test_block_page import APP, BANNER, MENU, PROSE, html


@pytest.mark.parametrize(
    "body",
    [
        f"<div id=root></div>{APP}",
        f"{MENU}{BANNER}<header><a href=/>Harbour Post</a></header><h1>Port</h1><ul id=list></ul>{APP}",
        f"<p>Loading stories…</p><noscript>{PROSE}</noscript><script>draw()</script>",
        f"<p>News from the coast since 1902.</p><div id=__next></div>{APP}",
        f"<h2>Latest</h2><div class=list></div>{APP}",
    ],
)
def test_a_page_that_scripts_will_fill_is_a_shell(body):
    assert is_app_shell(html(body))


@pytest.mark.parametrize(
    "body",
    [
        "<div id=root></div>",
        f"<h1>Ferry late</h1><p>Fog.</p><div id=advert></div><div id=fb-root></div>{APP}",
        f"<div id=root><h2><a href=/a>Ferry late</a></h2></div>{APP}",
        "<h1>Picture of the day</h1><img src=/a.jpg><script src=/analytics.js></script>",
        f"{PROSE}<div id=app></div>{APP}",
    ],
)
def test_a_page_with_content_of_its_own_is_no_shell(body):
    assert not is_app_shell(html(body))


def test_data_is_no_script():
    assert not has_scripts(html("<script type=application/ld+json>{}</script>"))
    assert has_scripts(html("<script type=module src=/a.js></script>"))


@pytest.mark.parametrize(
    ("inside", "after", "reason"),
    [
        (f"{PROSE}<div class=gallery></div>", "", RenderReason.GALLERY),
        (PROSE, "<div class=gallery></div>", None),
        ("<div class=body></div>", f"<aside>{PROSE}</aside>", RenderReason.BODY),
        ("<div class=share></div>", f"<section>{PROSE}</section>", None),
    ],
)
def test_with_no_filters_an_empty_box_in_the_article_asks_for_the_browser(inside, after, reason):
    page = html(f"<article><h1>Tide tables</h1>{inside}</article>{after}{APP}")

    assert render_reason(page, SectionConfig(url=page.url)) is reason


def test_prose_outside_main_is_not_the_missing_body():
    article = f"<article><h1>Tide tables</h1><div id=text></div><script>{'draw();' * 50}</script></article>"
    page = html(f"<main>{article}</main><div class=about>{PROSE}</div>")

    assert render_reason(page, SectionConfig(url=page.url)) is RenderReason.BODY
