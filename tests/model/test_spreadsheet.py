import csv

from airflow_provider_monitor.model.spreadsheet import csv_lines


def test_a_long_text_is_cut_to_fit_a_cell():
    _, [fits, cut] = csv.reader(csv_lines(["a", "b"], [["x" * 32_767, "=" + "😀" * 20_000]]))
    assert len(fits) == 32_767
    assert len(cut.encode("utf-16-le")) // 2 in (32_766, 32_767)
    assert cut.startswith("'=😀")
    assert cut.endswith("JSON Lines has the whole text]")
