"""Work is counted in function calls, which do not depend on how busy the machine is."""

import cProfile
import json
import pstats
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.pipeline.run_kinds.preview import article_in

URL = "https://news.example.com/story"


def paragraph(number):
    return f"<p>The harbour board met on day {number} and agreed to dredge the northern channel soon.</p>"


def caption(number, side):
    return f"The dredger at berth {number}, seen from the {side}."


def gallery(number):
    slides = (
        f'<figure><img src="/{number}-{side}.jpg"><figcaption>{caption(number, side)}</figcaption></figure>'
        for side in ("quay", "sea")
    )
    return f'{paragraph(number)}<div class="gallery">{"".join(slides)}</div>'


def json_gallery(number):
    slides = [{"url": f"/{number}-{side}.jpg", "caption": caption(number, side)} for side in ("quay", "sea")]
    return f"{paragraph(number)}<script>show({json.dumps({'gallery': slides})})</script>"


def never_closed(number):
    return f"<div>{paragraph(number)}"


def calls(size, part, filters):
    markup = f"<article><h1>Dredging</h1><div class=body>{''.join(map(part, range(size)))}</div></article>"
    html, profile = Html(Page(URL, markup.encode(), datetime(2027, 1, 2, tzinfo=UTC))), cProfile.Profile()
    story = profile.runcall(article_in, [html], SectionConfig(url=URL, filters=filters))
    assert story.text.count("The harbour board") == size
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("part", [paragraph, gallery, json_gallery, never_closed])
@pytest.mark.parametrize("filters", [{}, {"content": ".body", "gallery": ["auto"]}])
def test_four_times_the_article_takes_about_four_times_the_work(part, filters):
    calls(4, part, filters)  # imports and caches
    assert calls(400, part, filters) < 5 * calls(100, part, filters)
