import pytest

from airflow_provider_monitor.capture.draft.time_zone import guess_zone
from tests.capture.pages import URL, page


@pytest.mark.parametrize(
    ("url", "body", "name", "comment"),
    [
        (URL, '<time datetime="2027-01-02T09:00+01:00">', None, "unknown"),
        (
            "https://diario.example.es/",
            '<time datetime="2027-01-02T09:00+01:00">',
            "Europe/Madrid",
            "A guess",
        ),
        ("https://diario.example.es/", '<time datetime="2027-01-02T09:00-05:00">', None, "unknown"),
        (URL, '<script>var c = {"timezone": "Asia\\/Tokyo"}</script>', "Asia/Tokyo", "scripts name it"),
    ],
)
def test_a_time_zone_is_never_guessed_silently(url, body, name, comment):
    zone = guess_zone([page(body, url)], "en")
    assert zone.value == name
    assert comment in zone.comment
