import pytest

from airflow_provider_monitor.extract.similarity import without_counters


@pytest.mark.parametrize(
    "line",
    [
        "{} min ago",
        "vor {} Stunden",
        "för {} dagar sedan",
        "{} просмотров",
        "{}分钟前",
        "Updated {} hours ago.",
    ],
)
def test_an_age_or_a_counter_is_no_change(line):
    assert without_counters(line.format(2)) == without_counters(line.format(3))


@pytest.mark.parametrize("line", ["It sank 2 hours ago.", "(It sank 2 hours ago!)", "“It sank 2 hours ago”"])
def test_an_age_in_a_sentence_or_a_quotation_is_kept(line):
    assert without_counters(line) == line
