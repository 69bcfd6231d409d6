import asyncio
from contextlib import aclosing

import pytest

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch import browser
from airflow_provider_monitor.fetch.chromium import ensure_chromium, find_chromium
from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.page import Role
from tests.rendering import LoopbackGuard


def test_a_chromium_that_does_not_start_fails_the_check_with_its_own_words(tmp_path, monkeypatch):
    program = tmp_path / "chromium"
    program.write_text("#!/bin/sh\necho 'error while loading shared libraries: libnss3.so' >&2\nexit 127\n")
    program.chmod(0o755)
    monkeypatch.setenv("MONITOR_CHROMIUM", str(program))
    with pytest.raises(UsageError, match=r"does not start: .*libnss3\.so.*install-deps"):
        ensure_chromium()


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


def test_a_missing_chromium_is_looked_for_once(monkeypatch):
    async def open_two_pages():
        async with aclosing(browser.Browser(Fetch(), LoopbackGuard(), Credentials())) as tabs:
            for _ in range(2):
                with pytest.raises(UsageError, match="not a program"):
                    await tabs.open("https://paper.example/", Role.ARTICLE, bool).__aenter__()

    searches = []
    monkeypatch.setenv("MONITOR_CHROMIUM", "/no/browser")
    monkeypatch.setattr(browser, "find_chromium", lambda path: searches.append(path) or find_chromium(path))
    asyncio.run(open_two_pages())
    assert len(searches) == 1
