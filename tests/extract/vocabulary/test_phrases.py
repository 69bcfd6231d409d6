import pytest

from airflow_provider_monitor.extract.vocabulary.phrases import is_filler


@pytest.mark.parametrize(
    "line",
    ["Read more »", "Devamını oku", "3 weeks ago", "5 dni temu", "12 comments", "4 May 2026, 10:30", "→"],
)
def test_a_label_on_a_card_is_filler(line):
    assert is_filler(line)


@pytest.mark.parametrize("line", ["More ferries sail in May", "3 Series Sedan", "No comment, says mayor"])
def test_a_short_headline_is_not(line):
    assert not is_filler(line)
