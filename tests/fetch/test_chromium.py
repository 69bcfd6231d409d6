import pytest

from airflow_provider_monitor.fetch.chromium import find_chromium
from airflow_provider_monitor.model.errors import UsageError


def test_the_setting_comes_before_path_and_path_before_playwrights_own(tmp_path, monkeypatch):
    named, on_path, own = (tmp_path / name for name in ("named", "chromium", "own"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("MONITOR_CHROMIUM", raising=False)
    with pytest.raises(UsageError, match="no Chromium was found"):
        find_chromium(str(own))
    for program in (own, on_path):
        program.touch(0o755)
        assert find_chromium(str(own)) == str(program)
    monkeypatch.setenv("MONITOR_CHROMIUM", str(named))
    with pytest.raises(UsageError, match="not a program"):
        find_chromium(str(own))
    named.touch(0o755)
    assert find_chromium(str(own)) == str(named)
