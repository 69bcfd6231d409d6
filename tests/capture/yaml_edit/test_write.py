from pathlib import Path

import pytest
import yaml

from airflow_provider_monitor.capture.yaml_edit.write import Commented, to_yaml, written
from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.filters import TitleFilter


def test_a_config_is_written_in_block_style_with_its_comments():
    filters = [
        TitleFilter(css="h3 a", exclude=["/ads/"]),
        Commented("The hero.", TitleFilter(css="#top a", optional=True)),
    ]
    values = {"url": "https://example.com/", "timezone": Commented("Zone unknown."), "groups": []}
    assert to_yaml(values | {"filters": {"title": written(filters)}}).splitlines() == [
        "url: https://example.com/",
        "# Zone unknown.",
        "filters:",
        "  title:",
        "    - css: h3 a",
        "      exclude: ['/ads/']",
        "    # The hero.",
        "    - css: '#top a'",
        "      optional: true",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "no",
        "null",
        "",
        "007",
        "a: b",
        "a #b",
        "*/5 * * * *",
        "it's",
        'a[href*="/x/"]',
        r"\d+\b",
        "a, b",
        "x ",
        "a\nb\u2028c",
        "港",
    ],
)
def test_any_text_is_read_back_as_it_was(text):
    values = {"one": text, "many": [text, text], "deep": [{"key": text}]}
    saved = to_yaml(values)
    assert yaml_file.parse(saved, Path("draft.yaml")).plain() == values == yaml.safe_load(saved)


def test_a_comment_cannot_add_keys():
    saved = to_yaml({"name": Commented("a\u2028emit: x\remit: y\x9f", "World")})
    assert yaml.safe_load(saved) == {"name": "World"}
