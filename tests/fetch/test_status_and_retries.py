from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_monitor.fetch.status_and_retries import retry_time

NOW = datetime(2027, 1, 2, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 120 ", 120),
        ("1.5", 1.5),
        ("Sat, 02 Jan 2027 09:02:00 GMT", 120),
        ("Sat Jan  2 09:02:00 2027", 120),
        ("Fri, 01 Jan 2027 09:00:00 GMT", 0),
        ("9" * 400, 86_400),
        ("Fri, 31 Dec 9999 23:59:59 GMT", 86_400),
    ],
)
def test_seconds_and_dates_give_a_time_within_a_day(header, seconds):
    assert retry_time({"retry-after": header}, NOW) == NOW + timedelta(seconds=seconds)


@pytest.mark.parametrize("hour", ["08", "10"])
def test_a_date_counts_from_the_servers_own_clock(hour):
    headers = {
        "date": f"Sat, 02 Jan 2027 {hour}:00:00 GMT",
        "retry-after": f"Sat, 02 Jan 2027 {hour}:02:00 GMT",
    }
    assert retry_time(headers, NOW) == NOW + timedelta(minutes=2)


@pytest.mark.parametrize("header", ["", "soon", "-5", "nan"])
def test_anything_else_gives_none(header):
    assert retry_time({"retry-after": header}, NOW) is None
