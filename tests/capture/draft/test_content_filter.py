import json

from airflow_provider_monitor.capture.draft.content_filter import changing_parts, draft_content_filter
from airflow_provider_monitor.extract.article.content_filter import filtered_lines
from tests.capture.pages import article, page, paragraphs


def test_what_changes_between_two_requests_is_discarded():
    def view(number, tide):
        box = f'<div class="tide-box"><p>The water at the harbour mouth now stands at {tide} metres, and is rising.</p></div>'  # noqa: E501
        return page(article(number, box))

    changing = changing_parts(view(1, 3.1), view(1, 3.2))
    rule = draft_content_filter([view(1, 3.1), view(2, 3.3)], changing=changing)
    assert filtered_lines(view(3, 4.0), [rule]) == paragraphs(3)


def test_no_content_filter_is_drafted_for_a_body_that_only_json_states():
    def stub(number):
        stated = json.dumps({"@type": "NewsArticle", "articleBody": "\n".join(paragraphs(number) * 2)})
        teaser = '<div class="story-text"><p>The harbour desk is following this story today.</p></div>'
        return page(
            f"<h1>Plan {number}</h1>{teaser}", head=f'<script type="application/ld+json">{stated}</script>'
        )

    assert draft_content_filter([stub(1), stub(2)]) is None
